#version 330 compatibility
// Goes before an ISF fragment shader.
#extension GL_ARB_shading_language_420pack : enable
#extension GL_ARB_gpu_shader5 : enable
#include "isf.glsl"

#ifdef AF_COMPUTE
vec2 isf_FragNormCoord = gl_FragCoord.xy / vec2(imageSize(afieldTarget));
#else
in vec2 isf_FragNormCoord;
#endif

#define isf_FragColor gl_FragColor
