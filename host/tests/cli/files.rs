//! Output files are whole or absent, and never take the place of an input or of each other.

use std::fs;

use crate::folder::Folder;

const FIT: &str = "deconvolve effects.csv --method npmle";

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::new().with("w.csv", "1\n1").with("m.csv", "1,0\n0,1");
    let before = folder.read("effects.csv");
    fs::hard_link(folder.path("effects.csv"), folder.path("hard.csv")).unwrap();
    let mut names = vec!["effects.csv", "./effects.csv", "hard.csv"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("effects.csv", folder.path("soft.csv")).unwrap();
        names.push("soft.csv");
    }
    for name in names {
        folder.run(&format!("{FIT} --units {name}")).assert_refused("overwrite the input");
    }
    let weights = folder.run("deconvolve --likelihoods m.csv --weights w.csv --report w.csv");
    weights.assert_refused("overwrite the input");
    let mut redirected = folder.command("deconvolve - --units effects.csv");
    let redirected = redirected.stdin(fs::File::open(folder.path("effects.csv")).unwrap());
    assert_eq!(redirected.output().unwrap().status.code(), Some(2));
    assert_eq!(folder.read("effects.csv"), before);
}

#[test]
fn two_outputs_never_share_a_file() {
    let folder = Folder::new();
    folder.run(&format!("{FIT} --units out --report ./out")).assert_refused("the same file");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("out", folder.path("link")).unwrap();
        folder.run(&format!("{FIT} --units out --report link")).assert_refused("the same file");
    }
    assert!(!folder.path("out").exists());
}

#[test]
fn a_failed_run_leaves_everything_as_it_was() {
    let folder = Folder::new().with("u.csv", "old").with("bad.csv", "estimate,se\n1,1\n2,x");
    let files = folder.file_count();
    folder.run("deconvolve bad.csv --units u.csv --report r.html").assert_refused("line 3");
    folder
        .run(&format!("{FIT} --units u.csv --report absent/r.html"))
        .assert_refused("cannot write");
    folder.run(&format!("{FIT} --units .")).assert_refused("is a folder");
    #[cfg(target_os = "linux")]
    folder.run(&format!("{FIT} --units u.csv --report /dev/full")).assert_refused("cannot write");
    assert_eq!((&*folder.read("u.csv"), folder.file_count()), ("old", files));
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new().with("private.html", "old");
    fs::set_permissions(folder.path("private.html"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("private.html", folder.path("link.html")).unwrap();
    folder.run("precision k.txt --report link.html").words();
    folder.run("precision k.txt --report new.html").words();
    assert!(folder.path("link.html").is_symlink() && folder.read("private.html").contains("<svg"));
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("private.html"), mode("new.html")), (0o600, mode("k.txt")));
}

#[test]
fn a_closed_pipe_is_no_crash() {
    let folder = Folder::new();
    for arguments in ["precision k.txt", "precision k.txt --json", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]), "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_answer_changes_no_file() {
    let folder = Folder::new().with("u.csv", "old");
    let (files, full) = (folder.file_count(), fs::File::create("/dev/full").unwrap());
    let output =
        folder.command(&format!("{FIT} --units u.csv --report r.html")).stdout(full).output();
    assert_eq!(output.unwrap().status.code(), Some(2));
    assert_eq!((&*folder.read("u.csv"), folder.file_count()), ("old", files));
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_nothing() {
    use std::io::Read;
    // The files are complete once the answer starts, and an answer this long waits for its reader.
    let rows: String = (0..3000).map(|id| format!("{id},4,0.{}\n", 10 + id % 7)).collect();
    let folder = Folder::new().with("fleet.csv", format!("device,n,sd\n{rows}"));
    let files = folder.file_count();
    let mut child = folder.command("fleet fleet.csv --json --prior-out p.json").spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(folder.file_count(), files);
}

#[test]
fn a_replaced_file_keeps_its_other_names() {
    let folder = Folder::new().with("a.html", "old");
    fs::hard_link(folder.path("a.html"), folder.path("b.html")).unwrap();
    folder.pipe("4.0 3.9 4.7", "precision - --report a.html").words();
    // As `printf '4.0 3.9 4.7' | sha256sum` gives it.
    let checksum = "08063bdbe928e3c88d9d4f4c8a65522ad848340bec7bb3f082fa0e91475a456d";
    assert!(folder.read(if cfg!(unix) { "b.html" } else { "a.html" }).contains(checksum));
}
