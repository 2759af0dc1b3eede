//! Splits what arrives on the UART into lines of text and binary frames.

use crate::batch::Stream;
use crate::error::{Error, Result};
use crate::instrument::PAGE_BYTES;
use bayeslet_core::wire::{Receiver, Record};
use heapless::Vec;

const FRAME_BYTES: usize =
    if PAGE_BYTES > Stream::MAX_BYTES { PAGE_BYTES } else { Stream::MAX_BYTES };

pub enum Input<'a> {
    Line(&'a str),
    Frame(&'a [u8]),
}

#[derive(Default)]
pub struct Uart {
    line: Vec<u8, 96>,
    frames: Receiver<FRAME_BYTES>,
    after_return: bool,
}

impl Uart {
    /// Waits for a line, or for a frame, which has a zero byte at each end.
    pub fn read(&mut self) -> Result<Input<'_>> {
        self.line.clear();
        let mut fits = true;
        loop {
            let byte = board::read_byte();
            let after_return = core::mem::replace(&mut self.after_return, byte == b'\r');
            match byte {
                0 if self.line.is_empty() => return self.read_frame().map(Input::Frame),
                b'\n' if after_return => {}
                b'\n' | b'\r' if !fits => return Err(Error("the line is longer than 96 bytes")),
                b'\n' | b'\r' => break,
                _ => fits &= self.line.push(byte).is_ok(),
            }
        }
        str::from_utf8(&self.line).map(Input::Line).map_err(|_| Error("the line is not text"))
    }

    fn read_frame(&mut self) -> Result<&[u8]> {
        const DAMAGED: Error = Error("the frame is damaged or too long");
        self.frames = Receiver::new();
        // The bound keeps a stray zero from swallowing all the text after it.
        for _ in 0..FRAME_BYTES + FRAME_BYTES / 254 + 2 {
            match board::read_byte() {
                0 => return self.frames.push(0).ok_or(DAMAGED),
                byte => _ = self.frames.push(byte),
            }
        }
        Err(DAMAGED)
    }
}
