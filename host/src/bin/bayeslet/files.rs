//! Output files: whole or not at all, and never over an input or each other.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

/// An option that names an output file, and its value if it was given.
pub type Output<'a> = (&'a str, Option<&'a Path>);

/// The files of one command. Each is written with no name, so that an interrupted run leaves nothing,
/// and all take their places at the end.
#[derive(Debug, Default)]
pub struct Outputs {
    finished: Vec<(File, PathBuf)>,
}

impl Outputs {
    /// Refuses, before any work is done, an output that would destroy something or fail.
    pub fn check<'a>(
        inputs: &[&Path],
        outputs: impl IntoIterator<Item = Output<'a>>,
    ) -> Result<Self> {
        let is_stream = |path: &&&Path| **path == "-";
        ensure!(inputs.iter().filter(is_stream).count() < 2, "only one input can be `-`");
        let inputs: Vec<Handle> = inputs
            .iter()
            .filter_map(|&path| if path == "-" { Handle::stdin().ok() } else { identity(path) })
            .collect();

        let mut places: Vec<(&str, PathBuf, Option<Handle>)> = Vec::new();
        for (option, path) in outputs.into_iter().filter_map(|(option, path)| Some((option, path?)))
        {
            let name = path.display();
            ensure!(path != "-", "{option} needs a file name: standard output holds the answer");
            ensure!(!path.is_dir(), "{option} {name} is a folder");
            let file = identity(path);
            if let Some(file) = &file {
                ensure!(!inputs.contains(file), "{option} {name} would overwrite the input");
                let is_answer = Handle::stdout().is_ok_and(|answer| answer == *file);
                ensure!(!is_answer, "{option} {name} is where standard output goes");
            }
            if is_device(path) {
                continue;
            }
            let place = resolve(path).and_then(|place| stage(&place).map(|_| place));
            let place = place.with_context(|| format!("{option}: cannot write {name}"))?;
            for (other, other_place, other_file) in &places {
                let is_same = place == *other_place || file.is_some() && file == *other_file;
                ensure!(!is_same, "{other} and {option} name the same file, {name}");
            }
            places.push((option, place, file));
        }
        Ok(Self::default())
    }

    /// Writes the file at `path`, if one was asked for.
    pub fn write(
        &mut self,
        path: Option<&Path>,
        content: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let Some(path) = path else { return Ok(()) };
        let fill = |file: &File| -> Result<()> {
            let mut writer = BufWriter::with_capacity(1 << 16, file);
            content(&mut writer)?;
            Ok(writer.flush()?)
        };
        let write = || {
            if is_device(path) {
                return fill(&File::options().write(true).open(path)?);
            }
            let place = resolve(path)?;
            let staged = stage(&place)?;
            fill(&staged)?;
            staged.sync_all()?;
            self.finished.push((staged, place));
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Moves every file into its place.
    pub fn commit(self) -> Result<()> {
        self.finished.into_iter().try_for_each(|(staged, place)| {
            replace(&place, staged).with_context(|| format!("cannot write {}", place.display()))
        })
    }
}

/// What tells a regular file from all others, whichever link leads to it.
fn identity(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// Whether `path` is a pipe or a device such as `/dev/null`, which must not be replaced.
fn is_device(path: &Path) -> bool {
    path.exists() && !path.is_file()
}

/// Where a file would be written, after all links, also if it does not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.canonicalize()?.join(name)),
        }
    }
    Err(io::ErrorKind::InvalidFilename.into())
}

/// An empty file with no name, if a plain write to `place` would be allowed.
fn stage(place: &Path) -> io::Result<File> {
    let beside = tempfile::tempfile_in(folder_of(place));
    match File::options().write(true).open(place) {
        Ok(_) => beside.or_else(|_| tempfile::tempfile()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => beside,
        Err(error) => Err(error),
    }
}

fn folder_of(place: &Path) -> &Path {
    place.parent().unwrap_or(place)
}

/// Puts `staged` at `place` in one step, or else writes over the file that is there.
///
/// One step is impossible where the folder is closed to us, or where the file would lose its owner
/// or its other links.
fn replace(place: &Path, mut staged: File) -> io::Result<()> {
    match name_beside(place, &mut staged).and_then(|named| Ok(named.persist(place)?)) {
        Err(error) if place.exists() && error.kind() != io::ErrorKind::StorageFull => {
            copy(&mut staged, &mut File::create(place)?)
        }
        moved => moved.map(drop),
    }
}

/// `staged` under a hidden name, with the owner and the permissions that a plain write would leave.
fn name_beside(place: &Path, staged: &mut File) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".bayeslet-");
    let mut named = builder.make_in(folder_of(place), |path| File::create_new(path))?;
    let like = fs::metadata(place).or_else(|_| named.as_file().metadata())?;
    match builder.make_in(folder_of(place), |path| link(staged, path)) {
        Ok(linked) => named = linked,
        Err(_) => {
            named.as_file().set_permissions(like.permissions())?;
            copy(staged, named.as_file_mut())?;
        }
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        if like.nlink() > 1 {
            return Err(io::ErrorKind::TooManyLinks.into());
        }
        fchown(named.as_file(), Some(like.uid()), Some(like.gid()))?;
    }
    named.as_file().set_permissions(like.permissions())?;
    Ok(named)
}

/// Gives a name to a file that has none, which only Linux can do.
#[cfg(target_os = "linux")]
fn link(file: &File, name: &Path) -> io::Result<File> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    linkat(CWD, own, CWD, name, AtFlags::SYMLINK_FOLLOW)?;
    file.try_clone()
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

fn copy(from: &mut File, to: &mut File) -> io::Result<()> {
    from.rewind()?;
    io::copy(from, to)?;
    to.sync_all()
}
