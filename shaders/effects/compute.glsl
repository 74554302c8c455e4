// Goes before an effect's fragment shader, to make a compute shader of it.
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) writeonly uniform image2D afieldTarget;

vec4 afieldFragCoord = vec4(vec2(gl_GlobalInvocationID.xy) + 0.5, 0.5, 1.0);
vec4 afieldFragColor = vec4(0.0);

#define AF_COMPUTE
#define gl_FragCoord afieldFragCoord
#define gl_FragColor afieldFragColor
#define main afieldFragment
