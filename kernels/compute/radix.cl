// A stable radix sort, lowest digit first. For each digit, radixCount counts each span's keys, and
// radixMove puts them after those with a lower digit and those of earlier spans with the same one.
// The counts are at [span * DIGITS + digit].
#pragma once
#include "compute/keys.cl"

#define DIGITS (SERIAL ? 256 : 16)
#define DIGIT(key) ((uint)(rankOf(key, infinity, flip) >> shift) & (DIGITS - 1))

// What moves along with each key.
#define CARRY_NOTHING 0
#define CARRY_VALUES 1
#define CARRY_INDICES 2

#if SERIAL

// A CPU takes a batch of keys through one short loop after another. Then the digits are found with
// vector instructions, and no key's move waits for the place of the one before.
#define BATCH 256

INLINE void findDigits(global const Key* keys, size_t size, uint shift, Key infinity, Key flip,
                       uint* digits) {
  if (infinity == 0) {
    for (size_t i = 0; i < size; ++i) digits[i] = (rankOf(keys[i], 0, flip) >> shift) % DIGITS;
  } else {
    for (size_t i = 0; i < size; ++i) digits[i] = DIGIT(keys[i]);
  }
}

GROUP_KERNEL void radixCount(global const Key* keys, uint count, uint span, uint shift,
                             Key infinity, Key flip, global uint* counts) {
  // Several counters for each digit, so that equal keys seldom wait for one another.
  uint4 tally[DIGITS] = {0};
  uint digits[BATCH];
  const size_t end = spanEnd(span, count);
  for (size_t start = spanBegin(span); start < end; start += BATCH) {
    const size_t size = min(end - start, (size_t)BATCH);
    findDigits(keys + start, size, shift, infinity, flip, digits);
    size_t i = 0;
    for (; i + 4 <= size; i += 4) {
      const uint a = digits[i], b = digits[i + 1], c = digits[i + 2], d = digits[i + 3];
      uint* counters = (uint*)tally;
      ++counters[4 * a], ++counters[4 * b + 1], ++counters[4 * c + 2], ++counters[4 * d + 3];
    }
    for (; i < size; ++i) ++tally[digits[i]].x;
  }
  for (uint digit = 0; digit < DIGITS; ++digit) {
    const uint4 found = tally[digit];
    counts[get_group_id(0) * DIGITS + digit] = found.x + found.y + found.z + found.w;
  }
}

GROUP_KERNEL void radixMove(global const Key* keys, global const uint* values, uint count,
                            uint span, uint shift, Key infinity, Key flip, int carry,
                            global const uint* counts, global Key* sortedKeys,
                            global uint* sortedValues) {
  uint next[DIGITS], place = 0;
  for (uint digit = 0; digit < DIGITS; ++digit) {
    for (uint group = 0; group < get_num_groups(0); ++group) {
      if (group == get_group_id(0)) next[digit] = place;
      place += counts[group * DIGITS + digit];
    }
  }
  uint digits[BATCH], places[BATCH];
  const size_t end = spanEnd(span, count);
  for (size_t start = spanBegin(span); start < end; start += BATCH) {
    const size_t size = min(end - start, (size_t)BATCH);
    findDigits(keys + start, size, shift, infinity, flip, digits);
#pragma unroll 4
    for (size_t i = 0; i < size; ++i) places[i] = next[digits[i]]++;
#pragma unroll 4
    for (size_t i = 0; i < size; ++i) sortedKeys[places[i]] = keys[start + i];
    if (carry == CARRY_NOTHING) continue;
    for (size_t i = 0; i < size; ++i)
      sortedValues[places[i]] = carry == CARRY_VALUES ? values[start + i] : start + i;
  }
}

#else

GROUP_KERNEL void radixCount(global const Key* keys, uint count, uint span, uint shift,
                             Key infinity, Key flip, global uint* counts) {
  // Several counters for each digit, so that equal keys seldom wait for one another.
#define COPIES 32
  local uint tally[DIGITS * COPIES];
  const uint item = get_local_id(0), end = spanEnd(span, count);
  for (uint i = item; i < DIGITS * COPIES; i += GROUP) tally[i] = 0;
  SYNC();
  for (uint i = spanBegin(span) + item; i < end; i += GROUP)
    atomic_inc(tally + DIGIT(keys[i]) * COPIES + i % COPIES);
  SYNC();
  for (uint digit = item; digit < DIGITS; digit += GROUP) {
    uint sum = 0;
    for (uint k = 0; k < COPIES; ++k) sum += tally[digit * COPIES + (k + digit) % COPIES];
    counts[get_group_id(0) * DIGITS + digit] = sum;
  }
}

#define KEYS_EACH 16
#define KEY_TILE (GROUP * KEYS_EACH)
// One counter for each digit and item, digit by digit, with a gap after every 16.
#define COUNTER(i) counters[(i) + (i) / 16 * 2]

// Sorts each tile in local memory first, so that neighbouring items write neighbouring keys.
GROUP_KERNEL void radixMove(global const Key* keys, global const uint* values, uint count,
                            uint span, uint shift, Key infinity, Key flip, int carry,
                            global const uint* counts, global Key* sortedKeys,
                            global uint* sortedValues) {
  local uint room[GROUP_ROOM], next[DIGITS];
  local ushort counters[GROUP * 18], origins[KEY_TILE];
  local uchar digits[KEY_TILE];
  const uint item = get_local_id(0), end = spanEnd(span, count);

  // Sixteen items share the counts of each digit.
  uint all = 0, earlier = 0, total;
  for (uint group = item % 16; group < get_num_groups(0); group += 16) {
    const uint found = counts[group * DIGITS + item / 16];
    all += found;
    if (group < get_group_id(0)) earlier += found;
  }
  const uint lower = groupScanUint(all, 0, room, &total);
  if (item % 16 == 0) next[item / 16] = lower;
  SYNC();
  atomic_add(next + item / 16, earlier);

  for (uint start = spanBegin(span); start < end; start += KEY_TILE) {
    const uint size = min(end - start, (uint)KEY_TILE);
    for (uint i = item; i < size; i += GROUP) digits[i] = DIGIT(keys[start + i]);
    for (uint digit = 0; digit < DIGITS; ++digit) COUNTER(digit * GROUP + item) = 0;
    SYNC();
    const uint first = item * KEYS_EACH, last = min(size, first + KEYS_EACH);
    for (uint i = first; i < last; ++i) ++COUNTER(digits[i] * GROUP + item);
    SYNC();

    // Each counter becomes the place in the sorted tile of the first key that it counted.
    local ushort* own = &COUNTER(item * 16);
    uint place = 0;
    for (uint k = 0; k < 16; ++k) place += own[k];
    place = groupScanUint(place, 0, room, &total);
    for (uint k = 0; k < 16; ++k) {
      const uint found = own[k];
      own[k] = place;
      place += found;
    }
    SYNC();
    for (uint i = first; i < last; ++i) origins[COUNTER(digits[i] * GROUP + item)++] = i;
    SYNC();

    // The last item's counters now tell where each digit ends.
#define DIGIT_START(digit) ((digit) == 0 ? 0 : COUNTER((digit) * GROUP - 1))
    for (uint i = item; i < size; i += GROUP) {
      const uint digit = digits[origins[i]], from = start + origins[i];
      const uint to = next[digit] + i - DIGIT_START(digit);
      sortedKeys[to] = keys[from];
      if (carry != CARRY_NOTHING) sortedValues[to] = carry == CARRY_VALUES ? values[from] : from;
    }
    SYNC();
    if (item < DIGITS) next[item] += DIGIT_START(item + 1) - DIGIT_START(item);
    SYNC();
  }
}

#endif
