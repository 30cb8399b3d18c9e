//! Profiles render passes with timestamp queries.

use anyhow::Result;

use super::gpu::Gpu;

/// Passes beyond this many in a frame go untimed.
const MAX_PASSES: u32 = 128;

pub struct GpuTimer {
    queries: wgpu::QuerySet,
    names: Vec<&'static str>,
}

impl GpuTimer {
    /// None if the adapter has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("pass timestamps"),
            ty: wgpu::QueryType::Timestamp,
            count: 2 * MAX_PASSES,
        };
        let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        has_timestamps.then(|| Self { queries: gpu.device.create_query_set(&descriptor), names: Vec::new() })
    }

    pub(super) fn timestamp_writes(&mut self, name: &'static str) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let index = Some(self.names.len() as u32).filter(|&index| index < MAX_PASSES)?;
        self.names.push(name);
        Some(wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * index),
            end_of_pass_write_index: Some(2 * index + 1),
        })
    }

    /// Waits for the passes drawn since it was last read, and gives each one's milliseconds.
    pub fn read(&mut self, gpu: &Gpu) -> Result<Vec<(&'static str, f64)>> {
        let count = 2 * self.names.len() as u32;
        let size = u64::from(count * wgpu::QUERY_SIZE);
        let resolved =
            gpu.buffer("resolved timestamps", wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC, size);
        let bytes = gpu.read_back(size, |encoder, buffer| {
            encoder.resolve_query_set(&self.queries, 0..count, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, buffer, 0, size);
        })?;
        let period_ms = f64::from(gpu.queue.get_timestamp_period()) / 1e6;
        let spans = bytes.chunks_exact(16).map(bytemuck::pod_read_unaligned::<[u64; 2]>);
        Ok(self.names.drain(..).zip(spans.map(|[start, end]| end.saturating_sub(start) as f64 * period_ms)).collect())
    }
}
