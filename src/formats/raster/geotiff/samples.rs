//! Putting a TIFF's strips or tiles together.

use std::ops::Range;

use tiff::decoder::{ChunkType, DecodingResult};
use tiff::tags::Tag;
use tiff::{TiffError, TiffFormatError, TiffResult};

use super::patched::Tiff;
use crate::formats::raster::file::MAX_FILE_BYTES;
use crate::formats::raster::pixels::Pixels;
use crate::terrain::Raster;

/// The longest side of a tile that reaches past its whole image.
const MAX_TILE_SIDE: usize = 4096;

/// The PlanarConfiguration of an image that stores each channel on its own.
const SEPARATE_PLANES: u16 = 2;

/// One strip or tile of one plane.
struct Chunk {
    index: u32,
    plane: usize,
    column: usize,
    row: usize,
    columns: usize,
    rows: usize,
    /// Where it lies in the file.
    stored: Range<usize>,
    /// Its bytes once it is expanded, with any padding.
    size: usize,
}

impl Chunk {
    fn read(&self, tiff: &mut Tiff) -> TiffResult<DecodingResult> {
        let image = tiff.ifd_pointer();
        tiff.inner().begin_chunk(image, self.stored.clone(), self.size);
        let samples = tiff.read_chunk(self.index);
        tiff.inner().end_chunk();
        samples
    }
}

/// The interleaved samples of the current image. Chunks that the file leaves out are filled with `absent`.
pub fn read(tiff: &mut Tiff, pixels: Pixels, absent: f32) -> TiffResult<Vec<f32>> {
    let is_planar = tiff.find_tag_unsigned::<u16>(Tag::PlanarConfiguration)? == Some(SEPARATE_PLANES);
    let planes = if is_planar { pixels.channels } else { 1 };
    let channels_per_plane = if is_planar { 1 } else { pixels.channels };
    let chunks = stored_chunks(tiff, planes)?;
    let (_, rows) = tiff.dimensions()?;
    let mut data = vec![absent; pixels.columns * rows as usize * pixels.channels];
    for chunk in chunks {
        let samples = to_floats(chunk.read(tiff)?);
        let stride = tiff.chunk_data_dimensions(chunk.index).0 as usize * channels_per_plane;
        if stride == 0 || samples.len() < stride * chunk.rows {
            return Err(inconsistent());
        }
        for (source, row) in samples.chunks(stride).zip(chunk.row..chunk.row + chunk.rows) {
            let start = (row * pixels.columns + chunk.column) * pixels.channels + chunk.plane;
            let targets = data[start..].iter_mut().step_by(planes);
            targets.zip(source).take(chunk.columns * channels_per_plane).for_each(|(target, &sample)| *target = sample);
        }
    }
    Ok(data)
}

/// Makes holes where the current image, a mask of one bit per sample, is clear.
pub fn apply_mask(tiff: &mut Tiff, raster: &mut Raster) -> TiffResult<()> {
    let fits = tiff.dimensions()? == (raster.columns as u32, raster.rows as u32);
    if !fits || tiff.colortype()? != tiff::ColorType::Gray(1) {
        return Err(inconsistent());
    }
    let mut is_valid = vec![false; raster.samples.len()];
    for chunk in stored_chunks(tiff, 1)? {
        let DecodingResult::U8(bits) = chunk.read(tiff)? else { return Err(inconsistent()) };
        for (bits, row) in bits.chunks_exact(chunk.columns.div_ceil(8)).zip(chunk.row..chunk.row + chunk.rows) {
            let flags = &mut is_valid[row * raster.columns + chunk.column..][..chunk.columns];
            flags.iter_mut().enumerate().for_each(|(at, flag)| *flag = bits[at / 8] & (0x80 >> (at % 8)) != 0);
        }
    }
    for (sample, is_valid) in raster.samples.iter_mut().zip(is_valid) {
        if !is_valid {
            *sample = f32::NAN;
        }
    }
    Ok(())
}

/// The chunks that hold data, once all are known to lie within the file.
fn stored_chunks(tiff: &mut Tiff, planes: usize) -> TiffResult<Vec<Chunk>> {
    let sizes = |(columns, rows): (u32, u32)| (columns as usize, rows as usize);
    let (columns, rows) = sizes(tiff.dimensions()?);
    let (width, height) = sizes(tiff.chunk_dimensions());
    let is_tiled = tiff.get_chunk_type() == ChunkType::Tile;
    let starts = tiff.get_tag_u64_vec(if is_tiled { Tag::TileOffsets } else { Tag::StripOffsets })?;
    let lengths = tiff.get_tag_u64_vec(if is_tiled { Tag::TileByteCounts } else { Tag::StripByteCounts })?;
    let is_too_wide = width > columns.max(MAX_TILE_SIDE);
    let is_too_high = is_tiled && height > rows.max(MAX_TILE_SIDE);
    if width == 0 || height == 0 || is_too_wide || is_too_high {
        return Err(inconsistent());
    }
    let across = columns.div_ceil(width);
    let down = rows.div_ceil(height);
    let file_length = tiff.inner().contents().len();
    if lengths.len() != across * down * planes || starts.len() != lengths.len() {
        return Err(inconsistent());
    }
    if starts.iter().zip(&lengths).any(|(start, length)| start.saturating_add(*length) > file_length as u64) {
        return Err(std::io::Error::other("its data runs past its end").into());
    }
    let color = tiff.colortype()?;
    let pixel_bits = usize::from(color.bit_depth()) * usize::from(color.num_samples()) / planes;
    let stored_rows = if is_tiled { height } else { height.min(rows) };
    let size = (width * pixel_bits).div_ceil(8) * stored_rows;
    if size as u64 > MAX_FILE_BYTES {
        return Err(TiffError::LimitsExceeded);
    }
    let chunk = |index: usize| {
        // Chunks run along each row, then down the image, then through the planes.
        let column = index % across * width;
        let row = index / across % down * height;
        Chunk {
            index: index as u32,
            plane: index / across / down,
            column,
            row,
            columns: width.min(columns - column),
            rows: height.min(rows - row),
            stored: starts[index] as usize..(starts[index] + lengths[index]) as usize,
            size,
        }
    };
    Ok((0..lengths.len()).filter(|&index| lengths[index] > 0).map(chunk).collect())
}

fn inconsistent() -> TiffError {
    TiffFormatError::InconsistentSizesEncountered.into()
}

fn to_floats(samples: DecodingResult) -> Vec<f32> {
    fn convert<T>(samples: Vec<T>, to_float: impl Fn(T) -> f32) -> Vec<f32> {
        samples.into_iter().map(to_float).collect()
    }
    match samples {
        DecodingResult::U8(samples) => convert(samples, f32::from),
        DecodingResult::I8(samples) => convert(samples, f32::from),
        DecodingResult::U16(samples) => convert(samples, f32::from),
        DecodingResult::I16(samples) => convert(samples, f32::from),
        DecodingResult::F16(samples) => convert(samples, f32::from),
        DecodingResult::U32(samples) => convert(samples, |sample| sample as f32),
        DecodingResult::I32(samples) => convert(samples, |sample| sample as f32),
        DecodingResult::U64(samples) => convert(samples, |sample| sample as f32),
        DecodingResult::I64(samples) => convert(samples, |sample| sample as f32),
        DecodingResult::F64(samples) => convert(samples, |sample| sample as f32),
        DecodingResult::F32(samples) => samples,
    }
}
