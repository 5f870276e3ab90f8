//! Reading the particles back from the device.

use glam::{DVec3, Vec3};

use super::buffers::head_of;
use super::columns::{Columns, vector};
use super::inputs::StepInput;
use super::layout::HEADER_COLUMNS;
use super::pipeline::Pipeline;
use super::snapshot::Snapshot;
use crate::error::Result;
use crate::scene::Role;
use crate::state::{ContactCounts, GroupTally, Particle, ParticleContact, Partner, Party, SensorTally, State};

/// Well within the 128 MiB that every device can bind.
const CONTACTS_PER_PART: u64 = 1_000_000;
const BOUNDARY_PARTNER: u32 = 1 << 31;
const TERRAIN_SOURCE: u32 = 6;

impl Pipeline {
    /// The sums of each solid. A census clears the loads among them.
    pub fn read_tallies(&mut self) -> Result<Vec<[i64; 8]>> {
        self.settle()?;
        let mut tallies = self.gpu.download(&self.fixtures.tallies.clone().reinterpret())?;
        tallies.truncate(self.setup.met.solids.len());
        Ok(tallies)
    }

    pub fn read_snapshot(&mut self, tallies: Vec<[i64; 8]>) -> Result<Snapshot> {
        self.settle()?;
        let mut snapshot = Snapshot {
            clock: self.clock,
            next_id: self.control.next_id,
            groups: self.groups.iter().map(|group| [group.emitted, group.removed]).collect(),
            tallies,
            ..Snapshot::default()
        };
        self.read_columns(self.storage.layout.store_size)?.unpack(&self.setup, self.control.count, &mut snapshot);
        Ok(snapshot)
    }

    /// Fills in a state's particles, their tallies, and their loads on its objects.
    pub fn read_state(&mut self, input: &StepInput, tallies: &[[i64; 8]], state: &mut State) -> Result<()> {
        self.take_census(input, 0, 0)?;
        let columns = self.read_columns(HEADER_COLUMNS * self.storage.layout.capacity)?;
        let census = self.gpu.download(self.storage.current(self.clock + 1))?;
        let placed_radii = &self.setup.scene.particles.columns.radius;
        let mut contacts = ContactCounts::default();
        let read = |i: u32| {
            let grain = columns.grain(&self.setup, i);
            let [motion, spin, counts] = [0, 1, 2].map(|column| census[columns.layout.at(0, column, i)]);
            contacts.particle_particle += u64::from(counts[0]);
            contacts.particle_terrain += u64::from(counts[1]);
            contacts.particle_object += u64::from(counts[2]);
            contacts.particle_wall += u64::from(counts[3]);
            contacts.max_overlap = contacts.max_overlap.max(f32::from_bits(spin[3]).into());
            // The scene knows a placed particle's radius to the last digit.
            let placed_radius = placed_radii.get(grain.id as usize).copied();
            Particle {
                id: grain.id,
                group: grain.group.into(),
                position: self.setup.space.point(grain.position),
                radius: placed_radius.unwrap_or(grain.radius.into()),
                velocity: wide(vector(motion)),
                spin: wide(vector(spin)),
                load: f32::from_bits(motion[3]).into(),
            }
        };
        state.particles = columns.slots_by_id(self.control.count).into_iter().map(read).collect();
        state.contacts = contacts;
        state.groups = self
            .groups
            .iter()
            .map(|group| GroupTally { emitted: group.emitted.into(), removed: group.removed.into() })
            .collect();
        self.apply_tallies(tallies, state);
        Ok(())
    }

    pub fn read_contacts(&mut self, input: &StepInput) -> Result<Vec<ParticleContact>> {
        // The first census lists nothing, and counts what there is to list.
        self.take_census(input, 0, 1)?;
        let total = u64::from(self.control.contacts_listed);
        let parts = total.div_ceil(CONTACTS_PER_PART);
        let columns = self.read_columns(HEADER_COLUMNS * self.storage.layout.capacity)?;
        let mut contacts = Vec::new();
        for part in 0..parts {
            self.take_census_with_room(input, part as u32, parts as u32, total.min(CONTACTS_PER_PART))?;
            let count = self.control.contacts_listed;
            let listed = self.gpu.download(&head_of(&self.storage.listed, count))?;
            contacts.extend(listed[..count as usize].iter().map(|contact| {
                let [i, partner] = contact.between;
                let grain = columns.grain(&self.setup, i);
                let normal = wide(-Vec3::from_slice(&contact.normal));
                ParticleContact {
                    particle: grain.id,
                    partner: self.partner(&columns, partner),
                    point: self.setup.space.point(grain.position) + normal * f64::from(contact.arm),
                    normal,
                    overlap: contact.overlap.into(),
                    force: wide(Vec3::from_slice(&contact.force)),
                }
            }));
        }
        contacts.iter_mut().for_each(put_lower_id_first);
        contacts.sort_by_cached_key(|contact| {
            (contact.particle, contact.partner, contact.normal.to_array().map(f64::to_bits))
        });
        Ok(contacts)
    }

    fn take_census_with_room(&mut self, input: &StepInput, part: u32, parts: u32, mut room: u64) -> Result<()> {
        loop {
            if self.storage.listed.len() < room {
                self.storage.listed = self.gpu.buffer((room + room / 4) as usize)?;
                self.rebind();
            }
            self.take_census(input, part, parts)?;
            room = self.control.contacts_listed.into();
            if room <= self.storage.listed.len() {
                return Ok(());
            }
        }
    }

    fn partner(&self, columns: &Columns, partner: u32) -> Partner {
        match partner.checked_sub(BOUNDARY_PARTNER) {
            None => Partner::Particle(columns.id(partner)),
            Some(0..TERRAIN_SOURCE) => Partner::Party(Party::Domain),
            Some(TERRAIN_SOURCE) => Partner::Party(Party::Terrain),
            Some(source) => {
                Partner::Party(Party::Object(self.setup.met.solids[(source - TERRAIN_SOURCE - 1) as usize]))
            }
        }
    }

    fn read_columns(&self, store_records: u32) -> Result<Columns> {
        Ok(Columns {
            layout: self.storage.layout,
            state: self.gpu.download(self.storage.current(self.clock))?,
            store: self.gpu.download(&head_of(&self.storage.store, store_records))?,
        })
    }

    fn apply_tallies(&self, tallies: &[[i64; 8]], state: &mut State) {
        let (scene, units) = (&self.setup.scene, self.setup.units);
        let newtons = 1.0 / (f64::from(units.per_newton) * f64::from(scene.stepping.substeps));
        for (&index, tally) in self.setup.met.solids.iter().zip(tallies) {
            let (object, now, sums) = (&scene.objects[index], &mut state.objects[index], tally.map(|sum| sum as f64));
            now.particle_force = DVec3::from_slice(&sums) * newtons;
            now.particle_torque = DVec3::from_slice(&sums[3..]) * newtons / f64::from(units.inverse_lever);
            if object.role == Role::Solid {
                continue;
            }
            let passed_mass = sums[7] / f64::from(units.per_kilogram);
            let mut sensor =
                SensorTally { object: index, passed: tally[6] as u64, passed_mass, ..SensorTally::default() };
            let bounds = object.shape.bounds(now.pose);
            let holds = |point: DVec3| {
                now.present
                    && point.clamp(bounds.min, bounds.max) == point
                    && object.shape.signed_distance(now.pose.to_local(point)) <= 0.0
            };
            for particle in state.particles.rows().filter(|particle| holds(particle.position)) {
                sensor.inside += 1;
                sensor.inside_mass +=
                    scene.materials[scene.groups[particle.group].material].particle_mass(particle.radius);
            }
            state.sensors.push(sensor);
        }
        state.sensors.sort_by_key(|sensor| sensor.object);
    }
}

/// Drivers may differ in the sign of a zero, and in nothing else.
fn wide(vector: Vec3) -> DVec3 {
    vector.as_dvec3() + 0.0
}

/// A pair with a fixed particle is listed by the one that moves, whichever its id.
fn put_lower_id_first(contact: &mut ParticleContact) {
    if let Partner::Particle(other) = contact.partner
        && other < contact.particle
    {
        (contact.particle, contact.partner) = (other, Partner::Particle(contact.particle));
        (contact.normal, contact.force) = (0.0 - contact.normal, 0.0 - contact.force);
    }
}
