//! Files of bare samples: RAW from game engines, and SRTM's HGT.

use glam::{DAffine2, DVec2};

use super::{ByteOrder, ReadOptions, SampleType};
use crate::terrain::{Raster, System, Unit, Values, check_samples};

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
        SampleType::U8 => Values::Levels { low: 0.0, high: 255.0 },
        SampleType::U16 => Values::Levels { low: 0.0, high: 65_535.0 },
        SampleType::I16 => Values::Levels { low: -32_768.0, high: 32_767.0 },
        SampleType::F32 => Values::Floats,
    };
    Ok(Raster::new(columns, decode(bytes, kind, options.byte_order.unwrap_or(ByteOrder::Little)), values))
}

/// A tile of one degree, whose name, such as N37W113, gives its south-west sample.
pub fn read_hgt(bytes: &[u8], options: ReadOptions, name: &str) -> Result<Raster, String> {
    // Towards the poles, the finest tiles have every other column.
    let narrow = (bytes.len() == 2 * 1801 * 3601).then_some([1801, 3601]);
    let columns = columns_of(bytes, SampleType::I16, options.samples.or(narrow))?;
    let mut raster =
        Raster::new(columns, decode(bytes, SampleType::I16, ByteOrder::Big), Values::Heights(Some(Unit::M)));
    raster.make_holes(|sample| sample == -32_768.0);
    if let Some(corner) = tile_corner(name) {
        let step = 1.0 / (DVec2::new(raster.columns as f64, raster.rows as f64) - 1.0);
        let transform = DAffine2::from_cols(step.with_y(0.0), -step.with_x(0.0), corner + DVec2::Y);
        raster.locate(transform, System { unit: Some(Unit::Degrees), name: Some("EPSG:4326".to_owned()) })?;
    }
    Ok(raster)
}

fn tile_corner(name: &str) -> Option<DVec2> {
    let signed = |part: &[u8], [positive, negative]: [u8; 2]| {
        let degrees = f64::from(str::from_utf8(&part[1..]).ok()?.parse::<u8>().ok()?);
        (part[0] == positive).then_some(degrees).or((part[0] == negative).then_some(-degrees))
    };
    let corner = |code: &[u8]| Some(DVec2::new(signed(&code[3..], *b"EW")?, signed(&code[..3], *b"NS")?));
    name.to_uppercase().as_bytes().windows(7).find_map(corner)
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
    let (length, size) = (bytes.len(), kind.bytes());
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
    const FEWEST_SAMPLES: usize = 256;
    let roughness = |order| {
        // Floats in the wrong order are of any size, so they are bounded first.
        let bounded = |sample: f32| if sample.is_nan() { 0.0 } else { f64::from(sample.clamp(-1e5, 1e5)) };
        let samples = decode(bytes, kind, order);
        let mean = samples.iter().copied().map(bounded).sum::<f64>() / samples.len() as f64;
        let spread: f64 = samples.iter().map(|&sample| (bounded(sample) - mean).abs()).sum();
        let pairs = samples.chunks(columns).flat_map(|row| row.windows(2));
        pairs.map(|pair| (bounded(pair[1]) - bounded(pair[0])).abs()).sum::<f64>() / spread
    };
    let is_judged = kind.bytes() > 1 && bytes.len() >= FEWEST_SAMPLES * kind.bytes();
    is_judged && roughness(ByteOrder::Little) > 0.3_f64.max(3.0 * roughness(ByteOrder::Big))
}
