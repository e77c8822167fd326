//! The calls on files that differ between systems.

use std::fs::DirBuilder;
use std::io;
use std::path::Path;

use cap_std::fs::{Dir, File, Metadata};
use tempfile::TempDir;

use crate::{Entry, EntryKind};

/// With any missing parents.
pub(crate) fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Removes a folder with all in it, though code may have taken the owner's rights from parts of it.
pub fn remove_sandbox_folder(path: &Path) -> io::Result<()> {
    let (parent, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
    remove_tree(&Dir::open_ambient_dir(parent, cap_std::ambient_authority())?, name.as_ref())
}

pub(crate) fn remove_tree(parent: &Dir, name: &Path) -> io::Result<()> {
    parent.remove_dir_all(name).or_else(|_| {
        restore_rights(parent, name, 0)?;
        parent.remove_dir_all(name)
    })
}

fn restore_rights(parent: &Dir, name: &Path, depth: usize) -> io::Result<()> {
    if depth > crate::walk::MAX_DEPTH || !parent.symlink_metadata(name)?.is_dir() {
        return Ok(());
    }
    set_mode_at(parent, name, 0o700)?;
    let folder = cap_fs_ext::DirExt::open_dir_nofollow(parent, name)?;
    folder.entries()?.try_for_each(|entry| restore_rights(&folder, entry?.file_name().as_ref(), depth + 1))
}

/// Its path holds no link.
pub fn private_scratch_folder(prefix: &str) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(prefix).tempdir_in(crate::workspace::real_path(&std::env::temp_dir()))
}

#[cfg(unix)]
pub fn link(target: &Path, path: &Path, _: EntryKind) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
pub fn link(target: &Path, path: &Path, kind: EntryKind) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if kind == EntryKind::Folder { symlink_dir(target, path) } else { symlink_file(target, path) }
}

/// Makes the link `path`, which is directly in `parent`, through the handle.
#[cfg(unix)]
pub(crate) fn link_in(parent: &Dir, path: &Path, target: &Path) -> io::Result<()> {
    parent.symlink_contents(target, path.file_name().ok_or(io::ErrorKind::InvalidInput)?)
}

#[cfg(windows)]
pub(crate) fn link_in(_: &Dir, path: &Path, target: &Path) -> io::Result<()> {
    link(target, path, if target.is_dir() { EntryKind::Folder } else { EntryKind::File })
}

/// The inode and the time of its last change, which no program can set.
#[cfg(unix)]
pub(crate) fn identity_of(metadata: &Metadata) -> [u64; 3] {
    use cap_std::fs::MetadataExt;
    [metadata.ino(), metadata.ctime() as u64, metadata.ctime_nsec() as u64]
}

#[cfg(not(unix))]
pub(crate) fn identity_of(_: &Metadata) -> [u64; 3] {
    [0; 3]
}

#[cfg(unix)]
pub(crate) fn mode_of(metadata: &Metadata) -> u32 {
    cap_std::fs::MetadataExt::mode(metadata) & 0o777
}

#[cfg(not(unix))]
pub(crate) fn mode_of(metadata: &Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o444 } else { 0o666 }
}

#[cfg(unix)]
pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(cap_std::fs::PermissionsExt::from_mode(mode & 0o777))
}

#[cfg(not(unix))]
pub(crate) fn set_mode(_: &File, _: u32) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
pub(crate) fn set_mode_at(parent: &Dir, name: &Path, mode: u32) -> io::Result<()> {
    parent.set_permissions(name, cap_std::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
pub(crate) fn set_mode_at(_: &Dir, _: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

/// Only root may give a file away, and only root needs to.
#[cfg(unix)]
pub(crate) fn keep_owner(new: &File, old: &Metadata) {
    use cap_std::fs::MetadataExt;
    let _ = std::os::unix::fs::fchown(new, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
pub(crate) fn keep_owner(_: &File, _: &Metadata) {}

/// On Linux these include the ACL. A file that loses that would give its group the rights of the ACL's mask.
#[cfg(unix)]
pub(crate) fn keep_attributes(new: &File, old: &File) -> io::Result<()> {
    use xattr::FileExt;
    const ACL: &str = "system.posix_acl_access";
    let (new, old) = (new.try_clone()?.into_std(), old.try_clone()?.into_std());
    // The folder may have handed down an ACL that the old file lacks.
    let _ = new.remove_xattr(ACL);
    // A write takes a program's capabilities away, and must not carry them over.
    for name in old.list_xattr().into_iter().flatten().filter(|name| name != "security.capability") {
        let copied = old.get_xattr(&name).and_then(|value| new.set_xattr(&name, &value.unwrap_or_default()));
        if name == ACL {
            copied?;
        }
    }
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn keep_attributes(_: &File, _: &File) -> io::Result<()> {
    Ok(())
}

/// Opens a folder beneath `root` in one call, following no link, where the system can.
#[cfg(target_os = "linux")]
pub(crate) fn open_folder_at_once(root: &Dir, path: &Path) -> Option<Dir> {
    use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};
    let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
    let folder = openat2(root, path, flags, Mode::empty(), ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS);
    Some(Dir::from_std_file(folder.ok()?.into()))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn open_folder_at_once(_: &Dir, _: &Path) -> Option<Dir> {
    None
}

/// Renames, unless something is at the destination.
pub(crate) fn rename_new((from_dir, from): &(Dir, &Path), (to_dir, to): &(Dir, &Path)) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{RenameFlags, renameat_with};
        use rustix::io::Errno;
        match renameat_with(from_dir, *from, to_dir, *to, RenameFlags::NOREPLACE) {
            // Some file systems lack the atomic form.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
            renamed => return Ok(renamed?),
        }
    }
    if to_dir.symlink_metadata(to).is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    from_dir.rename(from, to_dir, to)
}

/// cap-std opens a folder three times to list it, which is a large part of a walk. `name` is one
/// name from a listing and no link is followed, so this cannot leave `parent` either.
#[cfg(target_os = "linux")]
pub(crate) fn read_folder(parent: &Dir, name: &str) -> io::Result<Vec<Entry>> {
    use std::mem::MaybeUninit;

    use rustix::fs::{AtFlags, FileType, Mode, OFlags, RawDir, openat, statat};

    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let folder = openat(parent, name, flags, Mode::empty())?;
    let mut buffer = [MaybeUninit::uninit(); 16 << 10];
    let (mut listing, mut entries) = (RawDir::new(&folder, &mut buffer), Vec::new());
    while let Some(entry) = listing.next().transpose()? {
        let name = entry.file_name();
        if name == c"." || name == c".." {
            continue;
        }
        let kind = match entry.file_type() {
            // Some file systems give no type in a listing.
            FileType::Unknown => statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW)
                .map_or(FileType::Unknown, |status| FileType::from_raw_mode(status.st_mode)),
            known => known,
        };
        let kind = match kind {
            FileType::RegularFile => EntryKind::File,
            FileType::Directory => EntryKind::Folder,
            FileType::Symlink => EntryKind::Link,
            _ => EntryKind::Special,
        };
        entries.push(Entry { name: crate::names::spelled_bytes(name.to_bytes()), kind });
    }
    Ok(entries)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn read_folder(parent: &Dir, name: &str) -> io::Result<Vec<Entry>> {
    let describe = |entry: io::Result<cap_std::fs::DirEntry>| {
        let entry = entry?;
        Ok(Entry { name: crate::names::spelled(&entry.file_name()), kind: entry.file_type()?.into() })
    };
    cap_fs_ext::DirExt::open_dir_nofollow(parent, name)?.entries()?.map(describe).collect()
}
