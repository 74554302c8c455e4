// Goes before a kernel that is probed. _afProbe(tap, value) notes the value, and returns it.
//
// The tap holds a grid's x, y, stride, columns and rows, and which visit's value is wanted: 0 is the
// last. Six numbers follow for each work-item of the grid: the bits of four components, its visits,
// and 8 times its type's place in cl::Scalar plus its width.

// This work-item's six numbers, or 0 if it is not on the grid.
global long* _afProbeCell(global long* tap_) {
  int2 from_ = (int2)((int)get_global_id(0) - (int)tap_[0], (int)get_global_id(1) - (int)tap_[1]);
  int2 at_ = from_ / (int)tap_[2];
  if (from_.s0 < 0 || from_.s1 < 0 || at_.s0 >= tap_[3] || at_.s1 >= tap_[4]) return 0;
  if (any(at_ * (int)tap_[2] != from_)) return 0;
  return tap_ + 6 + 6 * (at_.s1 * tap_[3] + at_.s0);
}

void _afProbeNote(global long* tap_, long4 bits_, int type_) {
  global long* cell_ = _afProbeCell(tap_);
  if (!cell_) return;
  cell_[5] = type_;
  if (++cell_[4] == tap_[5] || tap_[5] == 0) vstore4(bits_, 0, cell_);
}

#define AF_PROBE_1(T, WIDE, BITS, TYPE)                            \
  __attribute__((overloadable)) T _afProbe(global long* tap_, T it_) { \
    _afProbeNote(tap_, convert_long4(BITS((WIDE))), TYPE);         \
    return it_;                                                    \
  }
#define AF_PROBE(T, BITS, PLACE)                         \
  AF_PROBE_1(T, (T##4)(it_), BITS, 8 * PLACE + 1)        \
  AF_PROBE_1(T##2, it_.s0101, BITS, 8 * PLACE + 2)       \
  AF_PROBE_1(T##3, it_.s0120, BITS, 8 * PLACE + 3)       \
  AF_PROBE_1(T##4, it_, BITS, 8 * PLACE + 4)

AF_PROBE(char, , 0)
AF_PROBE(uchar, , 1)
AF_PROBE(short, , 2)
AF_PROBE(ushort, , 3)
AF_PROBE(int, , 4)
AF_PROBE(uint, , 5)
AF_PROBE(long, , 6)
AF_PROBE(ulong, as_long4, 7)
AF_PROBE(float, as_int4, 9)
#ifdef cl_khr_fp64
AF_PROBE(double, as_long4, 10)
#endif
AF_PROBE_1(bool, (int4)((int)it_), , 8 * 11 + 1)
