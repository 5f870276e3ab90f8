// The particle whose contacts this thread is summing.
#ifndef THIS_PARTICLE_GLSL
#define THIS_PARTICLE_GLSL

#include "particles/clumps.glsl"
#include "particles/forces.glsl"

uint i;
Particle particle;
Forces forces;

#endif
