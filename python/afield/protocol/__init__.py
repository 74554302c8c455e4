"""What afield's processes say to one another, as typed records.

`codec` turns records into lines of JSON and back, `link` carries those, and `recording` stores
them. `vitals` and `preview` are shared memory. tools/messages.py writes docs/protocol.md from here.

The messages are not a public interface, except as a recording holds them. Clients send requests
and events to the supervisor, which sends a stage its opening and passes the events on. Replies and
reports come back. Both links carry one JSON object a line, in UTF-8. Paths are relative to the
sheet.

A request is `{"id": N, "type": …}`. Its reply is `{"id": N, "type": "reply", …}`, with an `error`,
a `Fault`, if it failed. A message with a missing field, or a value of the wrong kind, has no
effect. Its sender gets a reply whose error names the field, with a null `id` if it gave none.
Unknown fields are passed over.
"""
