//! A terrain's samples, from whichever of `heights`, `file` and `noise` it has.

use glam::DVec2;

use super::scale::missing_size;
use super::spec::{FirstRow, HeightsItem, TerrainSpec};
use crate::formats::raster::{self, ReadOptions};
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within};
use crate::terrain::{Doubt, Raster, Values};

impl TerrainSpec {
    pub(super) fn raster(&self, context: &Context, size: Option<DVec2>) -> Checked<Raster> {
        let mut raster = match (&self.heights, &self.file, &self.noise) {
            (Some(heights), None, None) => inline_raster(heights).within("heights")?,
            (None, None, Some(noise)) => {
                let size = size.ok_or_else(missing_size)?;
                noise.raster(size, self.samples, self.height_range.is_some(), context)?
            }
            (None, Some(file), None) => {
                let Self { encoding, band, samples, sample_type, byte_order, .. } = *self;
                let south_first = self.first_row == Some(FirstRow::South);
                let options = ReadOptions { encoding, band, samples, sample_type, byte_order, south_first };
                raster::read(&context.folder.join(file), options).map_err(|why| Fault::at("file", why))?
            }
            _ => return Err(Fault::new("needs exactly one of `heights`, `file` and `noise`")),
        };
        let for_files = [
            ("encoding", self.encoding.is_some()),
            ("band", self.band.is_some()),
            ("sample_type", self.sample_type.is_some()),
            ("byte_order", self.byte_order.is_some()),
            ("samples", self.samples.is_some() && self.noise.is_none()),
        ];
        if let Some((key, _)) = for_files.into_iter().find(|&(_, given)| given && self.file.is_none()) {
            return Err(Fault::at(key, format!("does not apply to `{}`. Remove it", self.source_key())));
        }
        match self.first_row {
            // The reader has put such rows in order.
            _ if raster.doubts.contains(&Doubt::RowOrder) => {}
            Some(_) if raster.georeference.is_some() => {
                return Err(Fault::at("first_row", "does not apply to a georeferenced file. Remove it"));
            }
            Some(FirstRow::South) => raster.reverse_rows(),
            _ => {}
        }
        Ok(raster)
    }
}

fn inline_raster(items: &[HeightsItem]) -> Checked<Raster> {
    let mut samples = Vec::new();
    let mut columns = items.len();
    let sample = |height: &Option<f64>| height.map_or(f32::NAN, |height| height as f32);
    for (index, item) in items.iter().enumerate() {
        match (item, &items[0]) {
            (HeightsItem::Height(height), HeightsItem::Height(_)) => samples.push(sample(height)),
            (HeightsItem::Row(row), HeightsItem::Row(first)) if row.len() == first.len() => {
                samples.extend(row.iter().map(sample));
                columns = row.len();
            }
            (HeightsItem::Row(row), HeightsItem::Row(first)) => {
                let length = row.len();
                let wanted = first.len();
                let message = format!("this row has {length} heights, but the first has {wanted}. Make them equal");
                return Err(Fault::at(index, message));
            }
            _ => return Err(Fault::at(index, "mixes rows and single heights. Put every height in a row")),
        }
    }
    if samples.is_empty() {
        return Err(Fault::new("is empty. Give rows of heights, such as [[0, 1], [0, 0]]"));
    }
    Ok(Raster::new(columns, samples, Values::Heights))
}
