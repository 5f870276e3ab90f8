// How many particles each group has gained and lost.
#ifndef GROUPS_GLSL
#define GROUPS_GLSL

struct GroupTally {
    uint emitted;
    uint removed;
};

layout(binding = 16) buffer Groups { GroupTally groups[]; };

#endif
