//! Compiles the simulation's compute shaders to SPIR-V in which every float operation is exact.
//!
//! vulkano-shaders then loads the result and generates its Rust types. Shaders that only draw need no such
//! promise, and go through vulkano-shaders directly.

mod exact;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

const SIMULATION_FOLDERS: [&str; 3] = ["common", "particles", "objects"];

fn main() {
    if let Err(error) = compile_all() {
        eprintln!("{error}");
        process::exit(1);
    }
}

fn compile_all() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?).join("spirv");
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    fs::create_dir_all(&out)?;
    let compiler = Compiler::new().ok_or("shaderc did not start")?;
    for folder in SIMULATION_FOLDERS {
        let Ok(entries) = fs::read_dir(Path::new("shaders").join(folder)) else { continue };
        println!("cargo::rerun-if-changed=shaders/{folder}");
        for entry in entries {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "comp") {
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                fs::write(out.join(format!("{folder}-{stem}.spv")), compile(&compiler, &path, false)?)?;
                if folder == "particles" {
                    fs::write(out.join(format!("software-{stem}.spv")), compile(&compiler, &path, true)?)?;
                }
            }
        }
    }
    Ok(())
}

/// `software` picks the ways of reading and writing memory that are fastest on lavapipe. The arithmetic is the same.
fn compile(compiler: &Compiler, path: &Path, software: bool) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut options = CompileOptions::new().ok_or("shaderc did not start")?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_1 as u32);
    options.set_warnings_as_errors();
    if software {
        options.add_macro_definition("SOFTWARE", None);
    }
    options.set_include_callback(|name, _, _, _| {
        let content = fs::read_to_string(Path::new("shaders").join(name)).map_err(|error| error.to_string())?;
        Ok(ResolvedInclude { resolved_name: format!("shaders/{name}"), content })
    });
    let name = path.to_string_lossy();
    let source = fs::read_to_string(path)?;
    let spirv = compiler.compile_into_spirv(&source, ShaderKind::Compute, &name, "main", Some(&options))?;
    Ok(exact::forbid_contraction(spirv.as_binary()).iter().flat_map(|word| word.to_le_bytes()).collect())
}
