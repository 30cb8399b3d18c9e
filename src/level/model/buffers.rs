//! Reads accessors. The `gltf` crate's own readers know nothing of quantization, and panic on some bad files.

use anyhow::{Context, Result, ensure};
use gltf::accessor::DataType;
use gltf::buffer::{Source, View};
use gltf::{Accessor, Document};

use super::{Fetch, MAX_TRIANGLES, MAX_VERTICES};

/// Every view and accessor of the document lies within these.
pub struct Buffers(Vec<Vec<u8>>);

impl Buffers {
    pub fn load(document: &Document, mut blob: Option<Vec<u8>>, fetch: &mut Fetch<'_>) -> Result<Self> {
        for view in document.views() {
            let end = view.offset().saturating_add(view.length());
            ensure!(end <= view.buffer().length(), "buffer view {} runs past its buffer", view.index());
        }
        for accessor in document.accessors() {
            ensure!(accessor.count() <= MAX_VERTICES, "it is over the limit of {MAX_TRIANGLES} triangles");
            ensure!(has_its_data(&accessor), "accessor {} is empty or runs past its buffer view", accessor.index());
        }
        let load = |buffer: gltf::Buffer<'_>| {
            let data = match buffer.source() {
                Source::Bin => blob.take().context("its binary chunk is missing")?,
                Source::Uri(uri) => fetch(uri)?,
            };
            ensure!(data.len() >= buffer.length(), "buffer {} is truncated", buffer.index());
            Ok(data)
        };
        document.buffers().map(load).collect::<Result<_>>().map(Self)
    }

    pub fn view(&self, view: &View<'_>) -> &[u8] {
        &self.0[view.buffer().index()][view.offset()..][..view.length()]
    }

    /// The first `count` elements, as floats. `fill` stands in for any that the accessor lacks.
    pub fn floats<const N: usize>(
        &self,
        accessor: Option<Accessor<'_>>,
        count: usize,
        fill: [f32; N],
    ) -> Result<Vec<[f32; N]>> {
        let Some(accessor) = accessor else { return Ok(vec![fill; count]) };
        check_type(&accessor, accessor.dimensions().multiplicity() == N)?;
        let (kind, is_normalized) = (accessor.data_type(), accessor.normalized());
        let decode = |bytes: &[u8]| std::array::from_fn(|at| float(&bytes[at * kind.size()..], kind, is_normalized));
        let mut values = self.elements(&accessor, count, decode);
        values.resize(count, fill);
        Ok(values)
    }

    pub fn indices(&self, accessor: &Accessor<'_>) -> Result<Vec<u32>> {
        let is_unsigned = matches!(accessor.data_type(), DataType::U8 | DataType::U16 | DataType::U32);
        check_type(accessor, is_unsigned && accessor.dimensions().multiplicity() == 1)?;
        Ok(self.elements(accessor, accessor.count(), unsigned))
    }

    /// At most `count` elements: those of its view or else zeros, with its sparse ones put in.
    fn elements<T: Clone>(&self, accessor: &Accessor<'_>, count: usize, decode: impl Fn(&[u8]) -> T) -> Vec<T> {
        let (count, size) = (count.min(accessor.count()), accessor.size());
        let each = |view: View<'_>, offset: usize, size: usize| {
            self.view(&view)[offset..].chunks(view.stride().unwrap_or(size)).map(move |bytes| &bytes[..size])
        };
        let mut values = match accessor.view() {
            Some(view) => each(view, accessor.offset(), size).take(count).map(&decode).collect(),
            None => vec![decode(&vec![0; size]); count],
        };
        if let Some(sparse) = accessor.sparse() {
            let (places, changed) = (sparse.indices(), sparse.values());
            let places = each(places.view(), places.offset(), places.index_type().size()).map(unsigned);
            for (place, bytes) in
                places.zip(each(changed.view(), changed.offset(), size)).take(sparse.count().min(count))
            {
                if let Some(value) = values.get_mut(place as usize) {
                    *value = decode(bytes);
                }
            }
        }
        values
    }
}

fn check_type(accessor: &Accessor<'_>, fits: bool) -> Result<()> {
    ensure!(fits, "accessor {} has the wrong type for its use", accessor.index());
    Ok(())
}

/// From one to four bytes, little-endian.
fn unsigned(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn float(bytes: &[u8], kind: DataType, is_normalized: bool) -> f32 {
    let bits = unsigned(&bytes[..kind.size()]);
    let (value, largest) = match kind {
        DataType::F32 => return f32::from_bits(bits),
        DataType::I8 => (f32::from(bits as i8), f32::from(i8::MAX)),
        DataType::I16 => (f32::from(bits as i16), f32::from(i16::MAX)),
        DataType::U8 => (bits as f32, f32::from(u8::MAX)),
        DataType::U16 => (bits as f32, f32::from(u16::MAX)),
        DataType::U32 => (bits as f32, u32::MAX as f32),
    };
    if is_normalized { (value / largest).max(-1.0) } else { value }
}

fn has_its_data(accessor: &Accessor<'_>) -> bool {
    let holds = |view: View<'_>, offset: usize, count: usize, size: usize| {
        let stride = view.stride().unwrap_or(size);
        count > 0
            && stride >= size
            && stride.saturating_mul(count - 1).saturating_add(offset).saturating_add(size) <= view.length()
    };
    let dense = accessor.view().map(|view| holds(view, accessor.offset(), accessor.count(), accessor.size()));
    let sparse = accessor.sparse().map(|sparse| {
        let (indices, values) = (sparse.indices(), sparse.values());
        holds(indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
            && holds(values.view(), values.offset(), sparse.count(), accessor.size())
    });
    accessor.count() > 0 && dense != Some(false) && sparse != Some(false)
}
