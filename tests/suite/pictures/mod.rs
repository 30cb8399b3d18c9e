//! Small levels drawn off screen, with their pixels checked against sums done on the CPU.
//! `WGPU_BACKEND=gl` or `vulkan` picks the backend.

mod distortion;
mod dots;
mod fade;
mod ink;
mod lens;
mod materials;
mod outline;
mod renderer;
mod shadows;
mod silhouette;
mod spawning;
mod studio;
mod water;
