//! OpenEXR images, whose channels may have any names.

use std::io::Cursor;

use exr::prelude::{MetaData, ReadChannels, ReadLayers};

use super::file::damaged;
use super::options::ReadOptions;
use super::pixels::Pixels;
use crate::terrain::{Raster, Values, check_samples};

/// In the order in which `band` counts channels.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ChannelKind {
    Red,
    Green,
    Blue,
    Other,
    Alpha,
}

impl ChannelKind {
    /// A channel's name may start with its layer's, as in "ground.R".
    fn of(name: &str) -> Self {
        match name.rsplit('.').next() {
            Some("R") => Self::Red,
            Some("G") => Self::Green,
            Some("B") => Self::Blue,
            Some("A") => Self::Alpha,
            _ => Self::Other,
        }
    }
}

pub fn read(bytes: &[u8], options: ReadOptions) -> Result<Raster, String> {
    for header in MetaData::read_from_buffered(bytes, true).map_err(explain)?.headers {
        let columns = header.layer_size.width() as u64;
        let rows = header.layer_size.height() as u64;
        check_samples(columns, rows)?;
        check_samples(columns * header.channels.list.len() as u64, rows)
            .map_err(|_| "has too many channels for its size. Export the heights alone")?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let layer = reader.all_attributes().non_parallel().from_buffered(Cursor::new(bytes)).map_err(explain)?.layer_data;

    // The file lists channels alphabetically, but `band` counts them as people do.
    let mut channels: Vec<_> = layer.channel_data.list.iter().collect();
    channels.sort_by_key(|channel| ChannelKind::of(&channel.name.to_string()));
    let has_alpha =
        matches!(&channels[..], [_, .., last] if ChannelKind::of(&last.name.to_string()) == ChannelKind::Alpha);

    let mut data = vec![0.0; layer.size.area() * channels.len()];
    for (first, channel) in channels.iter().enumerate() {
        let targets = data[first..].iter_mut().step_by(channels.len());
        targets.zip(channel.sample_data.values_as_f32()).for_each(|(target, sample)| *target = sample);
    }
    let pixels = Pixels { columns: layer.size.width(), channels: channels.len(), has_alpha };
    pixels.to_raster(&data, Values::Floats, options)
}

fn explain(error: exr::error::Error) -> String {
    match error {
        exr::error::Error::NotSupported(what) => {
            format!("is a kind of EXR that Scree cannot read ({what}). Save it flat, with ZIP compression")
        }
        other => damaged(other),
    }
}
