//! Writes a file whole or not at all, and leaves nothing else behind.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Ends the name of a file that is on its way into place.
const TEMPORARY: &str = ".inkfall-tmp";

/// Writes a file beside its place and renames it in, so that a kill leaves either the old or the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = resolve(path)?;
    let permissions = path.metadata().ok().map(|old| old.permissions());
    if let Some(permissions) = &permissions {
        // A rename asks only the folder's leave. Root may open anything, so the flag is read as well.
        if permissions.readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        File::options().append(true).open(&path)?;
    }
    let fill = |mut file: File| {
        // Tells `remove_strays` that its writer is alive.
        _ = file.try_lock();
        permissions.clone().map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        file.write_all(bytes)?;
        file.sync_all().map(|()| file)
    };
    let folder = path.parent().unwrap_or(&path);
    let create = |name: &Path| fill_and_name(name, &fill).or_else(|_| fill(File::create_new(name)?));
    let made = tempfile::Builder::new().prefix(".").suffix(TEMPORARY).make_in(folder, create);
    let (_locked, name) = made.inspect_err(|_| remove_strays(&path))?.into_parts();
    // Unlike tempfile's `persist`, this works on Windows while another program has the old file open.
    fs::rename(name, path)
}

/// Through a link, and not over it.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path))
}

/// On most of Linux's file systems a file can be written before it has a name, so a kill takes it away too.
#[cfg(target_os = "linux")]
fn fill_and_name(name: &Path, fill: &dyn Fn(File) -> io::Result<File>) -> io::Result<File> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, OFlags, linkat, open};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = fill(open(name.parent().unwrap_or(name), flags, 0o666.into())?.into())?;
    linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, name, AtFlags::SYMLINK_FOLLOW)?;
    Ok(file)
}

#[cfg(not(target_os = "linux"))]
fn fill_and_name(_: &Path, _: &dyn Fn(File) -> io::Result<File>) -> io::Result<File> {
    Err(ErrorKind::Unsupported.into())
}

/// Removes what killed writers have left beside `path`.
pub fn remove_strays(path: &Path) {
    let folder = resolve(path).ok().and_then(|path| path.parent()?.read_dir().ok());
    for stray in folder.into_iter().flatten().flatten().map(|entry| entry.path()) {
        let is_ours = stray.to_string_lossy().ends_with(TEMPORARY);
        if is_ours && File::open(&stray).is_ok_and(|file| file.try_lock().is_ok()) {
            _ = fs::remove_file(stray);
        }
    }
}

/// Fails unless the file can be written. An old file keeps its contents, and a new one gets `blank`.
pub fn ensure_writable(path: &Path, blank: &str) -> io::Result<()> {
    remove_strays(path);
    let old = fs::read(path).or_else(|error| if path.exists() { Err(error) } else { Ok(blank.into()) })?;
    write_atomically(path, &old)
}

/// The first of `NAME.kept-1.toml`, `NAME.kept-2.toml` and so on that is free.
pub fn name_to_keep(path: &Path) -> PathBuf {
    let mut names = (1..).map(|number| path.with_extension(format!("kept-{number}.toml")));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}
