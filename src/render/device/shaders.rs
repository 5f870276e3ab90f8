//! The shaders of shaders/render/, and the uniform blocks that they share.

macro_rules! drawing_shader {
    ($name:ident, $stage:tt, $file:tt $(, $define:tt)?) => {
        pub mod $name {
            vulkano_shaders::shader! { ty: $stage, path: $file, define: [$(($define, "1"))?] }
        }
    };
}

drawing_shader!(sprites, "compute", "shaders/render/sprites.comp");
drawing_shader!(tally, "compute", "shaders/render/tally.comp");
drawing_shader!(mesh_vertex, "vertex", "shaders/render/mesh.vert");
drawing_shader!(particle_vertex, "vertex", "shaders/render/particle.vert");
drawing_shader!(screen_vertex, "vertex", "shaders/render/screen.vert");
drawing_shader!(mesh, "fragment", "shaders/render/mesh.frag");
drawing_shader!(mesh_shadow, "fragment", "shaders/render/mesh_shadow.frag");
drawing_shader!(sphere, "fragment", "shaders/render/sphere.frag");
drawing_shader!(sphere_in_any_order, "fragment", "shaders/render/sphere.frag", "ANY_ORDER");
drawing_shader!(disc, "fragment", "shaders/render/disc.frag");
drawing_shader!(disc_in_any_order, "fragment", "shaders/render/disc.frag", "ANY_ORDER");
drawing_shader!(disc_shadow, "fragment", "shaders/render/disc_shadow.frag");
drawing_shader!(glass, "fragment", "shaders/render/glass.frag");
drawing_shader!(occlusion, "fragment", "shaders/render/occlusion.frag");
drawing_shader!(blur, "fragment", "shaders/render/blur.frag");
drawing_shader!(light, "fragment", "shaders/render/light.frag");
drawing_shader!(light_draped, "fragment", "shaders/render/light.frag", "DRAPED");

pub use light::{Lens, Sky};
