// This shader runs once for each pixel of each frame. Change anything and save: the picture follows.
// A uniform with a comment such as "= 5 [1, 12]" is a parameter, with a default and a range.

uniform vec2 size;    // = _size
uniform float time;   // = _time
uniform float speed;  // = 0.25 [0, 2]
uniform float zoom;   // = 2.2 [0.5, 10] log
uniform int folds;    // = 6 [1, 12]
uniform vec4 warm;    // = (1.0, 0.45, 0.18, 1) color
uniform vec4 cool;    // = (0.05, 0.45, 0.75, 1) color

void main() {
  vec2 at = (2.0 * uv - 1.0) * size / size.y;

  // Fold the plane like silk: each wave pushes it sideways, and is finer than the last.
  vec2 p = zoom * at;
  for (int i = 1; i <= folds; ++i) {
    float phase = speed * time + 1.7 * i;
    p.x += 0.7 / i * sin(i * p.y + phase);
    p.y += 0.7 / i * cos(i * p.x - 0.8 * phase);
  }

  // Colour it in bands, with a sheen along each crest.
  float wave = max(0.5 + 0.5 * sin(1.5 * (p.x + p.y)), 0.0);
  vec3 dye = mix(cool.rgb, warm.rgb, smoothstep(-0.6, 0.6, sin(p.x - 0.4 * p.y)));
  vec3 colour = dye * (0.06 + wave * wave) + 0.45 * pow(wave, 40.0);

  _output = vec4(colour * (1.0 - 0.12 * dot(at, at)), 1.0);
}
