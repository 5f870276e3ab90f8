//! The names and the help that the command line gives to the library's enums.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::export::ExportFormat;
use crate::scene::Quality;

impl ValueEnum for ExportFormat {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Csv, Self::Vtk, Self::Npy, Self::Contacts, Self::Gltf]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, help) = match self {
            Self::Csv => ("csv", "Particles at each sample, and tables of the objects, the samples and the events"),
            Self::Vtk => ("vtk", "Time series of particles and objects, and the terrain, for ParaView"),
            Self::Npy => ("npy", "Particles at each sample, as NumPy record arrays"),
            Self::Contacts => ("contacts", "Every contact of a particle at each sample, as CSV"),
            Self::Gltf => ("gltf", "One model of the terrain, with the objects and the cameras animated"),
        };
        Some(PossibleValue::new(name).help(help))
    }
}

impl ValueEnum for Quality {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Draft, Self::Normal, Self::High]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, help) = match self {
            Self::Draft => ("draft", "No anti-aliasing, shadows or ambient occlusion"),
            Self::Normal => ("normal", "4 samples a pixel, shadows and ambient occlusion"),
            Self::High => ("high", "9 samples a pixel, with finer shadows, occlusion and terrain"),
        };
        Some(PossibleValue::new(name).help(help))
    }
}
