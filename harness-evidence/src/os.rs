//! Everything that only Unix has.

pub(crate) use files::{is_executable, is_same_file, path_from_bytes, symlink};

mod files {
    use std::{
        ffi::OsStr,
        fs::Metadata,
        os::unix::{ffi::OsStrExt, fs::MetadataExt},
        path::Path,
    };

    pub(crate) use std::os::unix::fs::symlink;

    /// Whether a file's owner may run it, which is all that git looks at.
    pub(crate) fn is_executable(file: &Metadata) -> bool {
        file.mode() & 0o100 != 0
    }

    pub(crate) fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
        (a.dev(), a.ino()) == (b.dev(), b.ino())
    }

    pub(crate) fn path_from_bytes(bytes: &[u8]) -> &Path {
        OsStr::from_bytes(bytes).as_ref()
    }
}
