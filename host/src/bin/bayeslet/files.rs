//! Output files: whole or not at all, and never over an input or each other.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

/// An option that names an output file, and its value if it was given.
pub type Output<'a> = (&'a str, Option<&'a Path>);

/// The files of one command. Each is written beside its place, and all are moved there at the end.
#[derive(Debug, Default)]
pub struct Outputs {
    finished: Vec<(NamedTempFile, PathBuf)>,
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
            fill(staged.as_file())?;
            self.finished.push((staged, place));
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Moves every file into its place.
    pub fn commit(self) -> Result<()> {
        self.finished.into_iter().try_for_each(|(staged, place)| {
            let moved = staged.persist(&place).map_err(|failure| failure.error);
            moved.map(drop).with_context(|| format!("cannot write {}", place.display()))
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

/// An empty file beside `place`, with the permissions that a plain write would leave there.
fn stage(place: &Path) -> io::Result<NamedTempFile> {
    let folder = place.parent().unwrap_or(place);
    let staged = tempfile::Builder::new()
        .prefix(".bayeslet-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(existing) = fs::metadata(place) {
        if existing.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        staged.as_file().set_permissions(existing.permissions())?;
    }
    Ok(staged)
}
