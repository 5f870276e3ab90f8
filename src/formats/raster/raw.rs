//! Files of bare samples: RAW from game engines, and SRTM's HGT.

use glam::{DAffine2, DVec2};

use super::crs;
use super::metadata::Metadata;
use super::options::{ByteOrder, ReadOptions, SampleType};
use crate::terrain::{Raster, Values, check_samples};

/// The columns and rows of SRTM's finest tiles towards the poles, where they have every other column.
const NARROW_TILE: [u32; 2] = [1801, 3601];
/// What SRTM stores where it has no height.
const VOID: f32 = -32_768.0;
/// The EPSG code of SRTM's longitudes and latitudes.
const WGS_84: i32 = 4326;

/// `usual` is the type that the file's extension stands for.
pub fn read(bytes: &[u8], options: ReadOptions, usual: SampleType) -> Result<Raster, String> {
    let kind = options.sample_type.unwrap_or(usual);
    let columns = columns_of(bytes, kind, options.samples)?;
    if options.byte_order.is_none() && looks_big_endian(bytes, kind, columns) {
        return Err("looks like noise in little-endian order, and like ground in big-endian order. \
                    Set `byte_order` to \"big\" or \"little\""
            .to_owned());
    }
    let values = match kind {
        SampleType::U8 => Values::LEVELS_U8,
        SampleType::U16 => Values::LEVELS_U16,
        SampleType::I16 => Values::Levels { low: -32_768.0, high: 32_767.0 },
        SampleType::F32 => Values::Floats,
    };
    Ok(Raster::new(columns, decode(bytes, kind, options.byte_order.unwrap_or(ByteOrder::Little)), values))
}

/// A tile of one degree, whose name, such as N37W113, gives its south-west sample.
pub fn read_hgt(bytes: &[u8], options: ReadOptions, name: &str) -> Result<(Raster, Metadata), String> {
    let is_narrow = bytes.len() == SampleType::I16.bytes() * NARROW_TILE.iter().product::<u32>() as usize;
    let narrow = is_narrow.then_some(NARROW_TILE);
    let columns = columns_of(bytes, SampleType::I16, options.samples.or(narrow))?;
    let mut raster = Raster::new(columns, decode(bytes, SampleType::I16, ByteOrder::Big), Values::Heights);
    raster.make_holes(|sample| sample == VOID);
    let mut metadata = Metadata::default();
    if let Some(corner) = tile_corner(name) {
        metadata = crs::look_up(WGS_84).unwrap_or_default();
        let step = 1.0 / (DVec2::new(raster.columns as f64, raster.rows as f64) - 1.0);
        metadata.transform = Some(DAffine2::from_cols(step.with_y(0.0), -step.with_x(0.0), corner + DVec2::Y));
    }
    Ok((raster, Metadata { unit: Some("m".to_owned()), ..metadata }))
}

/// The longitude and latitude of the first code such as N37W113 in a name.
fn tile_corner(name: &str) -> Option<DVec2> {
    name.to_uppercase().as_bytes().windows("N37W113".len()).find_map(|code| {
        let (latitude, longitude) = code.split_at("N37".len());
        Some(DVec2::new(signed_degrees(longitude, b'E', b'W')?, signed_degrees(latitude, b'N', b'S')?))
    })
}

/// From a letter for the side of the globe, and whole degrees.
fn signed_degrees(code: &[u8], positive: u8, negative: u8) -> Option<f64> {
    let (&side, digits) = code.split_first()?;
    let degrees = f64::from(str::from_utf8(digits).ok()?.parse::<u8>().ok()?);
    if side == positive {
        Some(degrees)
    } else if side == negative {
        Some(-degrees)
    } else {
        None
    }
}

impl SampleType {
    fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::F32 => 4,
        }
    }
}

fn columns_of(bytes: &[u8], kind: SampleType, samples: Option<[u32; 2]>) -> Result<usize, String> {
    let length = bytes.len();
    let size = kind.bytes();
    let [columns, rows] = samples.unwrap_or([(length / size).isqrt() as u32; 2]);
    match (samples, check_samples(columns.into(), rows.into())? * size) {
        (_, wanted) if wanted == length => Ok(columns as usize),
        (Some(_), wanted) => Err(format!(
            "holds {length} bytes, but {columns} by {rows} samples of {size} bytes take {wanted}. \
             Check `samples` and `sample_type`"
        )),
        (None, _) => Err(format!(
            "holds {length} bytes, which is no square of {size}-byte samples. \
             Unless it was cut short, set `samples` to [columns, rows], or `sample_type`"
        )),
    }
}

fn decode(bytes: &[u8], kind: SampleType, order: ByteOrder) -> Vec<f32> {
    fn each<const N: usize>(bytes: &[u8], order: ByteOrder, from_little: impl Fn([u8; N]) -> f32) -> Vec<f32> {
        let sample = |mut bytes: [u8; N]| {
            if order == ByteOrder::Big {
                bytes.reverse();
            }
            from_little(bytes)
        };
        bytes.as_chunks().0.iter().copied().map(sample).collect()
    }
    match kind {
        SampleType::U8 => each(bytes, order, |[byte]| byte.into()),
        SampleType::U16 => each(bytes, order, |bytes| u16::from_le_bytes(bytes).into()),
        SampleType::I16 => each(bytes, order, |bytes| i16::from_le_bytes(bytes).into()),
        SampleType::F32 => each(bytes, order, f32::from_le_bytes),
    }
}

/// With its bytes the wrong way round, ground jumps about from sample to sample.
fn looks_big_endian(bytes: &[u8], kind: SampleType, columns: usize) -> bool {
    /// Fewer samples than this say too little.
    const MIN_SAMPLES: usize = 256;
    /// Anything smoother than this is ground.
    const MIN_NOISE_ROUGHNESS: f64 = 0.3;
    /// How many times rougher the wrong order must be than the right one.
    const MIN_CONTRAST: f64 = 3.0;
    if kind.bytes() == 1 || bytes.len() < MIN_SAMPLES * kind.bytes() {
        return false;
    }
    let little = roughness(&decode(bytes, kind, ByteOrder::Little), columns);
    let big = roughness(&decode(bytes, kind, ByteOrder::Big), columns);
    little > MIN_NOISE_ROUGHNESS.max(MIN_CONTRAST * big)
}

/// The steps between neighbours in a row, over the samples' distances from their mean. It is above 1 for noise.
fn roughness(samples: &[f32], columns: usize) -> f64 {
    /// Floats in the wrong order are of any size, so they are first clamped to this.
    const MAX_HEIGHT: f32 = 1e5;
    let bounded = |sample: f32| if sample.is_nan() { 0.0 } else { f64::from(sample.clamp(-MAX_HEIGHT, MAX_HEIGHT)) };
    let mean = samples.iter().copied().map(bounded).sum::<f64>() / samples.len() as f64;
    let spread: f64 = samples.iter().map(|&sample| (bounded(sample) - mean).abs()).sum();
    let pairs = samples.chunks(columns).flat_map(|row| row.windows(2));
    let steps: f64 = pairs.map(|pair| (bounded(pair[1]) - bounded(pair[0])).abs()).sum();
    steps / spread
}
