// The buffer of the bonds. src/particles/bonds/ lays it out.
//
// It starts with a site for each id up to the highest that has a bond, and then a record for each that frames are
// coloured by. The columns that `BondColumn` names follow. Last come the ends: for each grain, a run of records that each
// have the number of a bond, 1 if the grain is that bond's second, and the other grain's id.
#ifndef BONDS_GLSL
#define BONDS_GLSL

#include "particles/columns.glsl"

RECORD_BUFFER(BONDS_BINDING, bonds, OVERSIZE_BONDS, 1u)

struct Site {
    // The index of the grain's leader, which each rebuild writes. It is END_OF_LIST once the grain has been removed.
    uint index;
    // The addresses of its first end, and of what follows its last.
    uint first_end;
    uint end;
};

Site load_site(uint id) {
    if (id >= params.bonded_ids) return Site(END_OF_LIST, 0u, 0u);
    uvec4 record = read_bonds(id);
    return Site(record.x, record.y, record.z);
}

// Says where the grain with this id is now. It returns whether that grain has had a bond.
bool move_site(uint id, uint index) {
    Site site = load_site(id);
    if (site.first_end == site.end) return false;
    if (site.index != index) write_bonds(id, uvec4(index, site.first_end, site.end, 0u));
    return true;
}

float look_of_site(uint id) { return id < params.bonded_ids ? uintBitsToFloat(read_bonds(params.bonded_ids + id).x) : 0.0; }

uint bond_address(uint column, uint bond) { return 2u * params.bonded_ids + column * params.bond_count + bond; }

vec4 load_bond(uint column, uint bond) { return uintBitsToFloat(read_bonds(bond_address(column, bond))); }

void save_bond(uint column, uint bond, vec4 value) { write_bonds(bond_address(column, bond), floatBitsToUint(value)); }

bool is_intact(uint bond) { return read_bonds(bond_address(BOND_ENDS, bond)).z == FATE_INTACT; }

// Whether a bond stands in for the contact of a grain with the one that has this id. Two grains may have had several.
bool is_bonded(Site site, uint other_id) {
    bool found = false;
    for (uint at = site.first_end; at < site.end && !found; at++) {
        uvec4 end = read_bonds(at);
        if (end.z == other_id) found = is_intact(end.x);
        GO_ON_IF(at + 1u < site.end && !found);
    }
    return found;
}

// How far a bond let a grain sink into the one that has this id. Their contact does not count that much overlap.
float sunk_into(Site site, uint other_id) {
    float sunk = 0.0;
    for (uint at = site.first_end; at < site.end; at++) {
        uvec4 end = read_bonds(at);
        if (end.z == other_id) sunk = max(sunk, load_bond(BOND_SUNK, end.x).x);
        GO_ON_IF(at + 1u < site.end);
    }
    return sunk;
}

// What the bonds of one grain put on it, in newtons and newton metres.
struct BondSums {
    vec3 force;
    vec3 torque;
    // The sum of the sizes of their tensions.
    float load;
};

// A grain's ends always come in the same order, so a float sum is repeatable. A bond that has ended holds zeros.
BondSums sum_bonds(Site site) {
    BondSums sums = BondSums(vec3(0.0), vec3(0.0), 0.0);
    if (site.first_end == site.end) return sums;
    for (uint at = site.first_end; at < site.end; at++) {
        uvec4 end = read_bonds(at);
        vec4 force = load_bond(BOND_FORCE, end.x);
        sums.force += end.y == 0u ? force.xyz : -force.xyz;
        sums.torque += load_bond(BOND_FIRST_TORQUE + end.y, end.x).xyz;
        sums.load += abs(force.w);
        GO_ON_IF(at + 1u < site.end);
    }
    return sums;
}

#endif
