// The velocity half of leapfrog integration.
#ifndef KICK_GLSL
#define KICK_GLSL

#include "particles/bonds.glsl"
#include "particles/fields.glsl"
#include "particles/forces.glsl"

// A solid sphere's inertia is 2/5 m r².
const float INVERSE_INERTIA = 2.5;

// The last kick's share of the particle's load, in newtons.
float load_of_bonds = 0.0;

// Lets the contacts' sums, the bonds, gravity and the fields act on particle `i` for the share `pushed.kick` of a substep.
//
// One unit of force is m r / (VIOLENT dt²), so in a time kick dt it adds kick r / (VIOLENT dt) to the velocity. One
// unit of torque is r times that force, and adds INVERSE_INERTIA kick / (VIOLENT dt) to the spin.
void kick(uint i, inout Particle particle, vec3 force, vec3 torque, float inverse_radius) {
    if (HAS_BONDS) {
        BondSums of_bonds = sum_bonds(load_site(load_links(i).id));
        Forces units = no_forces(particle, inverse_radius);
        force += of_bonds.force * units.scale;
        torque += of_bonds.torque * units.torque_scale;
        load_of_bonds = of_bonds.load;
    }
    vec3 acceleration = params.gravity;
    if (HAS_FIELDS) acceleration += field_acceleration(locate(i, particle.position), particle, inverse_radius);
    float rate_per_unit = pushed.kick * params.inverse_dt * (1.0 / VIOLENT);
    vec3 change = force * (rate_per_unit * particle.radius) + acceleration * (pushed.kick * params.dt);
    particle.velocity = flush(in_plane(particle.velocity + change));
    particle.spin = flush(about_axis(particle.spin + torque * (INVERSE_INERTIA * rate_per_unit)));
}

#endif
