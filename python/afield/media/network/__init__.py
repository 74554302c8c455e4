"""Pictures over the network: NDI and streams, out and in.

`outputs` and `inputs` run in a stage. `stream_sender` and `ndi` run in workers, which share each
frame's memory with it.
"""
