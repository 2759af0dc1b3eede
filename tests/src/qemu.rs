//! Runs an image in QEMU: bytes go to and from its UART, and its defmt log is decoded.

use crate::Image;
use anyhow::{Context, Result, bail};
use defmt_decoder::{DecodeError, Table};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixListener;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// An image, ready to boot.
pub struct Emulator<'a> {
    image: &'a Image,
    time_limit: Duration,
    arguments: Vec<String>,
}

/// What the firmware did.
#[derive(Debug)]
pub struct Outcome {
    /// Its exit status.
    pub status: i32,
    /// Its log, a line for each message.
    pub log: Vec<String>,
    /// The bytes that it sent over the UART.
    pub uart: Vec<u8>,
}

impl<'a> Emulator<'a> {
    /// Far more than any example or benchmark needs, even on a busy machine.
    pub const TIME_LIMIT: Duration = Duration::from_secs(300);

    /// The image on its board.
    pub fn new(image: &'a Image) -> Self {
        Self { image, time_limit: Self::TIME_LIMIT, arguments: Vec::new() }
    }

    /// Stops the emulator and fails after this long.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Ties the board's clocks to the instructions executed, so that every run is the same.
    /// The time is rounded down to a power of two.
    pub fn nanoseconds_per_instruction(self, nanoseconds: u32) -> Self {
        self.option("-icount", &format!("shift={},sleep=off", nanoseconds.ilog2()))
    }

    /// Passes an option to QEMU.
    pub(crate) fn option(mut self, name: &str, value: &str) -> Self {
        self.arguments.extend([name.to_owned(), value.to_owned()]);
        self
    }

    /// Sends `input` to the UART and waits for the firmware to exit.
    pub fn run(&self, input: impl Into<Vec<u8>>) -> Result<Outcome> {
        self.stream(io::Cursor::new(input.into()), |_| {})
    }

    /// Like [`run`](Self::run), but prints each line of the log as it arrives.
    pub fn show(&self, input: impl Read + Send + 'static) -> Result<Outcome> {
        // A closed pipe is no reason to stop the firmware.
        self.stream(input, |line| _ = writeln!(io::stdout(), "{line}"))
    }

    fn stream(
        &self,
        input: impl Read + Send + 'static,
        on_line: impl FnMut(&str) + Send,
    ) -> Result<Outcome> {
        let table = Table::parse(&self.image.bytes)?;
        // Semihosting takes QEMU's standard output, so the UART gets a socket.
        let folder = tempfile::tempdir()?;
        let socket = folder.path().join("uart");
        let listener = UnixListener::bind(&socket)?;
        listener.set_nonblocking(true)?;

        let (program, machine) = self.image.board.qemu();
        let mut qemu = Command::new(program)
            .args(machine)
            .args(["-display", "none", "-monitor", "none"])
            .args(["-semihosting-config", "enable=on,target=native"])
            .args(["-serial", &format!("unix:{}", socket.display())])
            .args(&self.arguments)
            .arg("-kernel")
            .arg(&self.image.path)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {program}; `./dev` installs and finds QEMU"))?;
        let stdout = qemu.stdout.take().expect("piped above");
        let stderr = qemu.stderr.take().expect("piped above");

        thread::scope(|scope| {
            let log = scope.spawn(|| decode(table.as_ref(), stdout, on_line));
            let complaints = scope.spawn(|| io::read_to_string(stderr));
            let supervised = self.supervise(&mut qemu, &listener, input);
            // An error must not leave QEMU running, or the readers above would never end.
            qemu.kill()?;
            let status = qemu.wait()?;
            let uart = supervised?;
            let complaints = complaints.join().expect("the reader does not panic")?;
            match (status.code(), uart) {
                // QEMU exits with 0 when a signal ends it, so its silence is part of success.
                (Some(status), Some(uart)) if complaints.is_empty() => {
                    Ok(Outcome { status, uart, log: log.join().expect("nor does the decoder")? })
                }
                _ => bail!("QEMU stopped before the firmware exited ({status}): {complaints}"),
            }
        })
    }

    /// Connects the UART and waits for QEMU to end. Returns what the UART sent, if it connected.
    fn supervise(
        &self,
        qemu: &mut Child,
        listener: &UnixListener,
        input: impl Read + Send + 'static,
    ) -> Result<Option<Vec<u8>>> {
        let start = Instant::now();
        let (mut input, mut capture) = (Some(input), None);
        loop {
            let ended = qemu.try_wait()?.is_some();
            if let Ok((mut uart, _)) = listener.accept()
                && let Some(mut input) = input.take()
            {
                uart.set_nonblocking(false)?;
                let mut sender = uart.try_clone()?;
                // Firmware may exit with input unread, which both threads see as a reset.
                thread::spawn(move || io::copy(&mut input, &mut sender));
                capture = Some(thread::spawn(move || {
                    let mut bytes = Vec::new();
                    _ = uart.read_to_end(&mut bytes);
                    bytes
                }));
            }
            if ended {
                return Ok(capture.and_then(|thread| thread.join().ok()));
            }
            if start.elapsed() > self.time_limit {
                bail!("the firmware did not exit within {:?}", self.time_limit);
            }
            thread::sleep(Duration::from_millis(2));
        }
    }
}

/// Turns defmt's frames into lines. Warnings and errors start with their level.
fn decode(
    table: Option<&Table>,
    mut frames: ChildStdout,
    mut on_line: impl FnMut(&str),
) -> Result<Vec<String>> {
    let mut log = Vec::new();
    let Some(table) = table else {
        io::copy(&mut frames, &mut io::sink())?;
        return Ok(log);
    };
    let mut decoder = table.new_stream_decoder();
    let mut buffer = [0; 4096];
    loop {
        match decoder.decode() {
            Ok(frame) => {
                let message = frame.display_message();
                let line = match frame.level().map(|level| level.as_str()) {
                    Some("warn") => format!("warning: {message}"),
                    Some("error") => format!("error: {message}"),
                    _ => message.to_string(),
                };
                on_line(&line);
                log.push(line);
            }
            Err(DecodeError::UnexpectedEof) => match frames.read(&mut buffer)? {
                0 => return Ok(log),
                length => decoder.received(&buffer[..length]),
            },
            Err(DecodeError::Malformed) => bail!("the firmware's log holds a malformed frame"),
        }
    }
}
