//! What a member's folder says about how its run ended.

use serde::{Deserialize, Serialize};

/// How a member ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MemberRecord {
    pub settings: Vec<String>,
    /// A hash of the member's scene, its files, its steps and the solver's revision.
    pub stamp: String,
    /// What it wrote beside its report: "frames", and the export formats.
    pub outputs: Vec<String>,
    pub status: MemberStatus,
    pub message: String,
}

/// From the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MemberStatus {
    Ok,
    /// It ran, and an expectation failed.
    Failed,
    /// It has not been run with its present inputs.
    Missing,
    /// Its scene was refused.
    Refused,
    /// Its run could not be carried out.
    Error,
}

impl MemberStatus {
    pub fn has_report(self) -> bool {
        self <= Self::Failed
    }
}
