// Follows an effect's fragment shader, to make a compute shader of it.
#undef main

void main() {
  if (any(greaterThanEqual(ivec2(gl_GlobalInvocationID.xy), imageSize(afieldTarget)))) return;
  afieldFragment();
  imageStore(afieldTarget, ivec2(gl_GlobalInvocationID.xy), afieldFragColor);
}
