//! OpenEXR images, whose channels may have any names.

use std::io::Cursor;

use exr::prelude::{MetaData, ReadChannels, ReadLayers};

use super::pixels::Pixels;
use super::{ReadOptions, damaged};
use crate::terrain::{Raster, Values, check_samples};

pub fn read(bytes: &[u8], options: ReadOptions) -> Result<Raster, String> {
    for header in MetaData::read_from_buffered(bytes, true).map_err(explain)?.headers {
        let (columns, rows) = (header.layer_size.width() as u64, header.layer_size.height() as u64);
        check_samples(columns, rows)?;
        check_samples(columns * header.channels.list.len() as u64, rows)
            .map_err(|_| "has too many channels for its size. Export the heights alone")?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let layer = reader.all_attributes().non_parallel().from_buffered(Cursor::new(bytes)).map_err(explain)?.layer_data;

    // The file lists channels alphabetically, but `band` counts them as people do.
    let mut channels: Vec<_> = layer.channel_data.list.iter().collect();
    let rank = |name: &str| ["R", "G", "B", "A"].iter().position(|known| name.rsplit('.').next() == Some(known));
    channels.sort_by_key(|channel| rank(&channel.name.to_string()).map_or(6, |rank| rank * 2 + 1));
    let has_alpha = matches!(&channels[..], [_, .., last] if rank(&last.name.to_string()) == Some(3));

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
