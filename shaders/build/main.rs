//! Generates what the host and the simulation's shaders share, and compiles those shaders to SPIR-V in which every
//! float operation is exact.
//!
//! vulkano-shaders then loads the result and generates Rust types for its structs. Shaders that only draw need no such
//! promise, and go through vulkano-shaders directly.

mod columns_glsl;
mod columns_rust;
mod declaration;
mod exact;
mod generate;
mod interface;
mod layouts;
mod source;
mod spirv;
mod texels;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io, process};

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

use crate::generate::Generator;
use crate::source::{Source, camel_case};

const SIMULATION_FOLDERS: [&str; 3] = ["common", "particles", "objects"];

fn main() {
    if let Err(error) = build() {
        eprintln!("{error}");
        process::exit(1);
    }
}

fn build() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for folder in ["generated", "interface", "spirv"].map(|name| out.join(name)) {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
    }

    let mut generator = Generator::default();
    for interface in interface::all() {
        let sides = generator.generate(&interface);
        fs::write(out.join(format!("generated/{}.glsl", interface.name)), sides.glsl.to_string())?;
        fs::write(out.join(format!("interface/{}.rs", interface.name)), sides.rust.to_string())?;
    }
    let shader_enum = shader_enum(&compute_shaders("particles")?);
    fs::write(out.join("interface/particle_shaders.rs"), shader_enum.to_string())?;

    let compiler = Compiler::new().ok_or("shaderc did not start")?;
    let mut storage_buffers = 0;
    let mut store = |name: String, module: Vec<u32>| {
        storage_buffers = spirv::storage_buffers(&module).max(storage_buffers);
        let bytes: Vec<u8> = module.into_iter().flat_map(u32::to_le_bytes).collect();
        fs::write(out.join(format!("spirv/{name}.spv")), bytes)
    };
    for folder in SIMULATION_FOLDERS {
        println!("cargo::rerun-if-changed=shaders/{folder}");
        for stem in compute_shaders(folder)? {
            let path = format!("shaders/{folder}/{stem}.comp");
            store(format!("{folder}-{stem}"), compile(&compiler, &out, &path, None)?)?;
            if folder == "particles" {
                // `SOFTWARE` picks the ways to read and write memory that are fastest on lavapipe.
                let module = compile(&compiler, &out, &path, Some("SOFTWARE"))?;
                let module = if stem == "bodies" { texels::reach_tables_as_texels(&module) } else { module };
                store(format!("software-{stem}"), module)?;
            }
        }
    }
    let mut demands = Source::default();
    demands.documented(
        "The most that any shader uses.",
        format!("pub(super) const STORAGE_BUFFERS: u32 = {storage_buffers};"),
    );
    fs::write(out.join("interface/demands.rs"), demands.to_string())?;
    Ok(())
}

/// The names of the compute shaders in a folder, in order and without their extension.
fn compute_shaders(folder: &str) -> io::Result<Vec<String>> {
    let mut stems = Vec::new();
    for entry in fs::read_dir(Path::new("shaders").join(folder))? {
        let name = entry?.file_name();
        stems.extend(name.to_string_lossy().strip_suffix(".comp").map(str::to_owned));
    }
    stems.sort();
    Ok(stems)
}

/// An enum of the particles' shaders, which holds both builds of each.
fn shader_enum(stems: &[String]) -> Source {
    let mut rust = Source::default();
    let variants: Vec<String> = stems.iter().map(|stem| camel_case(stem)).collect();
    rust.line("#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]");
    rust.line(format!("pub enum Shader {{ {} }}", variants.join(", ")));
    rust.line("impl Shader {\npub fn spirv(self, build: crate::gpu::ShaderBuild) -> &'static [u8] {");
    rust.line("match (self, build) {");
    for (stem, variant) in stems.iter().zip(&variants) {
        for (build, prefix) in [("Gpu", "particles"), ("Software", "software")] {
            let bytes = format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/spirv/{prefix}-{stem}.spv"))"#);
            rust.line(format!("(Self::{variant}, crate::gpu::ShaderBuild::{build}) => {bytes},"));
        }
    }
    rust.line("}\n}\n}");
    rust
}

fn compile(compiler: &Compiler, out: &Path, path: &str, define: Option<&str>) -> Result<Vec<u32>, Box<dyn Error>> {
    let mut options = CompileOptions::new().ok_or("shaderc did not start")?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_1 as u32);
    options.set_warnings_as_errors();
    if let Some(name) = define {
        options.add_macro_definition(name, None);
    }
    options.set_include_callback(|name, _, _, _| {
        let root = if name.starts_with("generated/") { out } else { Path::new("shaders") };
        let included = root.join(name);
        let content = fs::read_to_string(&included).map_err(|error| error.to_string())?;
        Ok(ResolvedInclude { resolved_name: included.to_string_lossy().into_owned(), content })
    });
    let source = fs::read_to_string(path)?;
    let spirv = compiler.compile_into_spirv(&source, ShaderKind::Compute, path, "main", Some(&options))?;
    Ok(exact::forbid_contraction(spirv.as_binary()))
}
