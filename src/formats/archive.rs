//! Archives and workbooks, which users give in place of the files inside them.

/// Refuses a file that starts as an archive does. The error completes a sentence that starts with the file's name.
pub fn refuse_archive(bytes: &[u8]) -> Result<(), &'static str> {
    match bytes {
        [0x1f, 0x8b, 8, ..] => Err("is compressed with gzip. Unpack it first"),
        [b'P', b'K', 3, 4, ..] => Err("is a ZIP archive or a workbook. Unpack it, or save the sheet as CSV"),
        _ => Ok(()),
    }
}
