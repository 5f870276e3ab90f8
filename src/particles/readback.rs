//! Reading the particles back from the device.

use glam::{DVec3, Vec3};

use super::conversion::{from_device, position_of, widen};
use super::dispatches::{self, Listing, StepInput};
use super::interface::{BOUNDARY_PARTNER, DeviceColumn, FIRST_SOLID_SOURCE, TERRAIN_SOURCE, links};
use super::pipeline::Pipeline;
use super::records::ParticleRecords;
use super::sample::Sample;
use super::setup::Setup;
use super::space::FixedPoint;
use super::structs::ListedContact;
use super::tallies::SolidTally;
use crate::error::Result;
use crate::gpu::to_vec;
use crate::state::{ParticleColumns, ParticleContact, Partner, Party, ShownParticles};

/// Well within the 128 MiB that every device can bind.
const CONTACTS_PER_PART: u32 = 1_000_000;
/// The columns that say which particle is where.
const WHEREABOUTS: [DeviceColumn; 5] =
    [DeviceColumn::Head, DeviceColumn::Anchor, DeviceColumn::Tile, DeviceColumn::Links, DeviceColumn::ClumpPart];

/// The sums of each solid. A census clears the loads among them.
pub fn read_tallies(pipeline: &mut Pipeline) -> Result<Vec<SolidTally>> {
    if pipeline.setup.met.solids.is_empty() {
        return Ok(Vec::new());
    }
    pipeline.settle()?;
    pipeline.gpu.download(&pipeline.fixtures.tallies)
}

/// Takes a census, and has the device sum it.
pub fn read_sample(pipeline: &mut Pipeline, input: &StepInput) -> Result<Sample> {
    let (groups, occupancies) = pipeline.take_census(input, Listing::NONE, |dispatcher, setup| {
        dispatches::sum_census(dispatcher, setup)?;
        let fixtures = dispatcher.fixtures;
        let commands = dispatcher.commands()?;
        Ok((commands.read(&fixtures.group_samples)?, commands.read(&fixtures.occupancies)?))
    })?;
    Ok(Sample { groups: to_vec(&groups)?, occupancies: to_vec(&occupancies)? })
}

/// The particles as the census that has just been taken found them.
pub fn read_particles(pipeline: &Pipeline) -> Result<ParticleColumns> {
    let measured =
        [DeviceColumn::ClumpHead, DeviceColumn::Attitude, DeviceColumn::CensusMotion, DeviceColumn::CensusTurning];
    let records = read_columns(pipeline, WHEREABOUTS.into_iter().chain(measured))?;
    Ok(from_device(&pipeline.setup, &records))
}

/// Lays the particles of a census out on the device for frames. None if there is no particle.
pub fn show(pipeline: &mut Pipeline, flags: u32) -> Result<Option<ShownParticles>> {
    pipeline.show(flags)?;
    let count = pipeline.control.count;
    let part = |column| pipeline.storage.column(column, 0, count, pipeline.clock);
    Ok((count > 0).then(|| ShownParticles {
        origin: pipeline.setup.space.point(FixedPoint::default()),
        coarse: part(DeviceColumn::ShownCoarse).reinterpret(),
        fine: part(DeviceColumn::ShownFine).reinterpret(),
        looks: part(DeviceColumn::ShownLook).reinterpret(),
    }))
}

/// Every contact of a particle, ordered by id and partner.
pub fn read_contacts(pipeline: &mut Pipeline, input: &StepInput) -> Result<Vec<ParticleContact>> {
    // This census only serves to count the contacts, whether or not there is room to list them.
    pipeline.take_census(input, Listing::ALL, |_, _| Ok(()))?;
    let total = pipeline.control.contacts_listed;
    let parts = total.div_ceil(CONTACTS_PER_PART);
    let records = read_columns(pipeline, WHEREABOUTS)?;
    let mut contacts = Vec::new();
    for part in 0..parts {
        let listed = list_contacts(pipeline, input, Listing { part, parts }, total.min(CONTACTS_PER_PART))?;
        contacts.extend(listed.iter().map(|contact| unpack_contact(&pipeline.setup, &records, contact)));
    }
    contacts.iter_mut().for_each(put_lower_id_first);
    // Two clumps may touch at several points with the same normal.
    let bits = |vector: DVec3| vector.to_array().map(f64::to_bits);
    contacts.sort_by_cached_key(|it| (it.particle, it.partner, bits(it.normal), bits(it.point), bits(it.force)));
    Ok(contacts)
}

fn read_columns(pipeline: &Pipeline, columns: impl IntoIterator<Item = DeviceColumn>) -> Result<ParticleRecords> {
    pipeline.storage.download(&pipeline.gpu, columns, pipeline.control.count, pipeline.clock)
}

/// Takes a census, again with a larger buffer if it lists more than the `expected` contacts.
fn list_contacts(
    pipeline: &mut Pipeline,
    input: &StepInput,
    listing: Listing,
    expected: u32,
) -> Result<Vec<ListedContact>> {
    let mut count = u64::from(expected);
    loop {
        if pipeline.storage.listed.len() < count {
            pipeline.storage.listed = pipeline.gpu.buffer((count + count / 4) as usize)?;
            pipeline.rebind();
        }
        pipeline.take_census(input, listing, |_, _| Ok(()))?;
        count = pipeline.control.contacts_listed.into();
        if count == 0 {
            return Ok(Vec::new());
        }
        if count <= pipeline.storage.listed.len() {
            return pipeline.gpu.download(&pipeline.storage.listed.clone().slice(..count));
        }
    }
}

fn unpack_contact(setup: &Setup, records: &ParticleRecords, contact: &ListedContact) -> ParticleContact {
    let center = setup.space.point(position_of(setup, records, contact.particle));
    // The device's normal points towards the particle.
    let normal = widen(-Vec3::from_slice(&contact.normal));
    let partner = match contact.partner.checked_sub(BOUNDARY_PARTNER) {
        None => Partner::Particle(records.get(links::ID, contact.partner)),
        Some(0..TERRAIN_SOURCE) => Partner::Party(Party::Domain),
        Some(TERRAIN_SOURCE) => Partner::Party(Party::Terrain),
        Some(source) => Partner::Party(Party::Object(setup.met.solids[(source - FIRST_SOLID_SOURCE) as usize])),
    };
    ParticleContact {
        particle: records.get(links::ID, contact.particle),
        partner,
        point: center + normal * f64::from(contact.arm),
        normal,
        overlap: contact.overlap.into(),
        force: widen(Vec3::from_slice(&contact.force)),
    }
}

/// A pair with a fixed particle is listed by the one that moves, whichever its id.
fn put_lower_id_first(contact: &mut ParticleContact) {
    if let Partner::Particle(other) = contact.partner
        && other < contact.particle
    {
        contact.partner = Partner::Particle(contact.particle);
        contact.particle = other;
        // Subtracting from 0 keeps every zero positive.
        contact.normal = 0.0 - contact.normal;
        contact.force = 0.0 - contact.force;
    }
}
