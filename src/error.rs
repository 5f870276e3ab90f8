//! The one error type, split by whose fault it is.

use std::fmt;

/// The result of anything in Scree that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that names the file, the place and the mend.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A scene, a file that it names or an argument is wrong.
    Input(String),
    /// The run could not be carried out: no device, a blow-up, a full disk.
    Run(String),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Input(message) | Self::Run(message)) = self;
        formatter.write_str(message)
    }
}

impl std::error::Error for Error {}
