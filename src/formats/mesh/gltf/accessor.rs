//! The lists of numbers in a model's buffers.

use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type};
use gltf::json::validation::{Checked, USize64};
use gltf::json::{self, Index, Root, buffer};

use super::document::{Buffers, entry};

/// A list whose items have `N` numbers each.
pub struct Accessor<'a, const N: usize> {
    pub count: usize,
    /// None for a sparse accessor without a buffer view, whose other items are all 0.
    items: Option<Items<'a>>,
    /// The rising indices of some items, and the values that replace them.
    sparse: Option<(Items<'a>, Items<'a>)>,
    /// Whether whole numbers stand for shares of the largest one.
    is_normalized: bool,
}

/// Evenly spaced items, all of which lie within `bytes`.
#[derive(Clone, Copy)]
struct Items<'a> {
    bytes: &'a [u8],
    stride: usize,
    count: usize,
    kind: ComponentType,
}

/// Where some items lie, as the document says it.
struct Layout {
    view: Index<buffer::View>,
    offset: USize64,
    count: USize64,
    kind: ComponentType,
    components: usize,
}

impl<'a, const N: usize> Accessor<'a, N> {
    pub fn new(root: &Root, buffers: &'a Buffers, index: Index<json::Accessor>) -> Result<Self, String> {
        let accessor = entry(root, index, "accessor")?;
        let damaged = |what: &str| format!("has {what} in accessor {}. Export it again", index.value());
        let items_at = |layout: Layout| {
            let view = entry(root, layout.view, "buffer view")?;
            Items::within(buffers.get(view.buffer)?, view, &layout).ok_or_else(|| damaged("too little data"))
        };
        let wanted = if N == 1 { Type::Scalar } else { Type::Vec3 };
        let kind = match accessor.component_type {
            Checked::Valid(GenericComponentType(kind)) if accessor.type_ == Checked::Valid(wanted) => kind,
            _ => return Err(damaged("the wrong type of numbers")),
        };
        let values_at = |view, offset, count| items_at(Layout { view, offset, count, kind, components: N });

        let offset = accessor.byte_offset.unwrap_or_default();
        let items = accessor.buffer_view.map(|view| values_at(view, offset, accessor.count)).transpose()?;
        let sparse = match &accessor.sparse {
            None if items.is_none() => return Err(damaged("no data")),
            None => None,
            Some(json::accessor::sparse::Sparse { count, indices, values, .. }) => {
                let Checked::Valid(IndexComponentType(kind)) = indices.component_type else {
                    return Err(damaged("the wrong type of indices"));
                };
                let view = indices.buffer_view;
                let offset = indices.byte_offset;
                let indices = items_at(Layout { view, offset, count: *count, kind, components: 1 })?;
                Some((indices, values_at(values.buffer_view, values.byte_offset, *count)?))
            }
        };
        let count = accessor.count.0.try_into().unwrap_or(usize::MAX);
        Ok(Self { count, items, sparse, is_normalized: accessor.normalized })
    }

    /// `index` must be below the count.
    pub fn get(&self, index: usize) -> [f64; N] {
        let replaced = self.sparse.and_then(|(indices, values)| Some((values, indices.position_of(index)?)));
        let Some((items, index)) = replaced.or(self.items.map(|items| (items, index))) else { return [0.0; N] };
        std::array::from_fn(|component| {
            let number = items.number(index, component);
            if self.is_normalized { (number / largest(items.kind)).max(-1.0) } else { number }
        })
    }
}

impl<'a> Items<'a> {
    /// None if the items would reach beyond their buffer view, or the view beyond its buffer.
    fn within(buffer: &'a [u8], view: &buffer::View, layout: &Layout) -> Option<Self> {
        let size = |number: USize64| usize::try_from(number.0).ok();
        let in_view = buffer.get(size(view.byte_offset.unwrap_or_default())?..)?.get(..size(view.byte_length)?)?;
        let bytes = in_view.get(size(layout.offset)?..)?;
        let item_bytes = layout.components * layout.kind.size();
        let stride = view.byte_stride.map_or(item_bytes, |stride| stride.0.max(item_bytes));
        let room = bytes.len().checked_sub(item_bytes).map_or(0, |rest| rest / stride + 1);
        let count = size(layout.count).filter(|&count| count <= room)?;
        Some(Self { bytes, stride, count, kind: layout.kind })
    }

    fn number(self, index: usize, component: usize) -> f64 {
        let bytes = &self.bytes[index * self.stride + component * self.kind.size()..];
        match self.kind {
            ComponentType::I8 => bytes[0].cast_signed().into(),
            ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }

    /// Bisects a list of rising numbers for one of them.
    fn position_of(self, wanted: usize) -> Option<usize> {
        let mut range = 0..self.count;
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            match (self.number(middle, 0) as usize).cmp(&wanted) {
                std::cmp::Ordering::Less => range.start = middle + 1,
                std::cmp::Ordering::Greater => range.end = middle,
                std::cmp::Ordering::Equal => return Some(middle),
            }
        }
        None
    }
}

fn largest(kind: ComponentType) -> f64 {
    match kind {
        ComponentType::I8 => i8::MAX.into(),
        ComponentType::U8 => u8::MAX.into(),
        ComponentType::I16 => i16::MAX.into(),
        ComponentType::U16 => u16::MAX.into(),
        ComponentType::U32 => u32::MAX.into(),
        ComponentType::F32 => 1.0,
    }
}
