//! Any bytes on a line, and any body under a valid CRC, give a value or an error.

#![no_main]

use bayeslet::fleet::{Capture, Fleet};
use bayeslet_core::precision::{Intervals, Model, Readings, Runs, Specimens, Watch};
use bayeslet_core::wire::{self, Record, Sender, SigmaPrior, Telemetry};

const TELEMETRY: u8 = 7;

/// A record with a valid envelope, which the fuzzer would never find by itself.
fn seal(kind: u8, body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u16).to_le_bytes();
    let mut record = [&[wire::VERSION, kind], &length, body].concat();
    record.extend(crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&record).to_le_bytes());
    record
}

/// What is restored must be fit to save again.
fn restore<T: Record>(record: &[u8]) -> Option<T> {
    let value = wire::restore::<T>(record).ok()?;
    wire::save(&value, &mut vec![0; T::MAX_BYTES]).unwrap();
    Some(value)
}

fn read_line(line: &[u8]) {
    let capture = Capture::parse(line);
    assert!(capture.repeated <= capture.frames);
    assert!(capture.frames == 0 || Capture::is_in(&[line, &[0]].concat()));
    let _ = Fleet::from_capture(&capture);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read_line(bytes);
    let Some((&kind, body)) = bytes.split_first() else { return };

    // Several frames, cut apart at a byte that a float seldom holds.
    let mut line = Vec::new();
    for body in body.split(|&byte| byte == 0xa5) {
        wire::write_frame(&seal(TELEMETRY, body), |byte| line.push(byte));
    }
    read_line(&line);

    let (record, model) = (seal(kind, body), Model::new());
    restore::<Telemetry>(&record);
    restore::<Sender>(&record);
    restore::<SigmaPrior>(&record);
    restore::<Watch>(&record).map(|watch| watch.doubts());
    let sigmas = [
        restore::<Readings>(&record).map(|data| model.posterior(&data)?.sigma(0.95)),
        restore::<Intervals<8>>(&record).map(|data| model.posterior(&data)?.sigma(0.95)),
        restore::<Specimens>(&record).map(|data| model.posterior(&data)?.sigma(0.95)),
        restore::<Runs<4>>(&record).map(|data| model.posterior(&data)?.sigma(0.95)),
    ];
    for sigma in sigmas.into_iter().flatten().flatten() {
        assert!(sigma.lower <= sigma.median && sigma.median <= sigma.upper);
    }
});
