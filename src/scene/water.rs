//! The shapes that water is drawn in.

/// Each one's shader says what its instances hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WaterForm {
    /// A unit cube whose top is its surface: `pool.wgsl`.
    Pool,
    /// A fall, a geyser or a splash, which stands in a unit cube: `column.wgsl`.
    Column,
    /// This and the next are a unit square facing Z: `spray.wgsl`.
    Puff,
    Ripple,
}

impl WaterForm {
    pub const ALL: [Self; 4] = [Self::Pool, Self::Column, Self::Puff, Self::Ripple];
}
