// How many particles each group has gained and lost.
#ifndef GROUPS_GLSL
#define GROUPS_GLSL

#include "generated/particles.glsl"

struct GroupCounts {
    uint emitted;
    uint removed;
};

layout(binding = GROUPS_BINDING) buffer Groups { GroupCounts groups[]; };

#endif
