//! A linked image: its board, its sizes, and what must not be in it.

use crate::Board;
use anyhow::{Context, Result, bail};
use object::read::elf::{ElfFile32, FileHeader, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind, elf};
use std::path::{Path, PathBuf};

/// An ELF file for one of the boards.
pub struct Image {
    pub(crate) path: PathBuf,
    pub(crate) bytes: Vec<u8>,
    /// The board that it was built for.
    pub board: Board,
    /// Code, constants and the initial values of statics.
    pub flash_bytes: u64,
    /// Statics.
    pub static_ram_bytes: u64,
    symbols: Vec<(String, u64)>,
}

/// Something that a small device cannot afford.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A heap.
    Allocator,
    /// A software routine for `f64`.
    DoublePrecision,
    /// A path to a panic.
    Panic,
}

impl Fault {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Allocator, Self::DoublePrecision, Self::Panic];

    fn shows_in(self, symbol: &str) -> bool {
        let has_any = |parts: &[&str]| parts.iter().any(|part| symbol.contains(part));
        match self {
            Self::Allocator => has_any(&["rust_alloc", "GlobalAlloc", "5alloc", "malloc", "sbrk"]),
            // Arm's names are like __aeabi_dmul and __aeabi_f2d; GCC's are like __muldf3.
            Self::DoublePrecision => match symbol.strip_prefix("__aeabi_") {
                Some(routine) => routine.starts_with('d') || routine.ends_with("2d"),
                None => symbol.starts_with("__") && symbol.contains("df"),
            },
            Self::Panic => has_any(&["panic", "rust_begin_unwind"]),
        }
    }
}

impl Image {
    /// Reads the file.
    pub fn open(path: &Path) -> Result<Self> {
        let image =
            std::fs::read(path).map_err(Into::into).and_then(|bytes| Self::parse(path, bytes));
        image.with_context(|| format!("cannot read the firmware image {}", path.display()))
    }

    pub(crate) fn parse(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let file = ElfFile32::<Endianness>::parse(&*bytes)?;
        let (header, endian) = (file.elf_header(), file.endian());
        let has_fpu = header.e_flags(endian) & elf::EF_ARM_ABI_FLOAT_HARD != 0;
        let board = match header.e_machine(endian) {
            elf::EM_ARM if has_fpu => Board::M4f,
            elf::EM_ARM => Board::M0,
            elf::EM_RISCV => Board::Riscv,
            _ => bail!("it is for neither Arm nor RISC-V"),
        };

        let (mut flash_bytes, mut static_ram_bytes) = (0, 0);
        for section in file.sections().filter(|section| section.name() != Ok(".stack")) {
            let header = section.elf_section_header();
            let has = |flag: u32| header.sh_flags(endian) & flag != 0;
            if has(elf::SHF_ALLOC) && header.sh_type(endian) != elf::SHT_NOBITS {
                flash_bytes += section.size();
            }
            if has(elf::SHF_ALLOC) && has(elf::SHF_WRITE) {
                static_ram_bytes += section.size();
            }
        }
        // defmt keeps its format strings as the names of symbols, in a section of its own.
        let strings = file.section_by_name(".defmt").map(|section| section.index());
        let symbols = file
            .symbols()
            .filter(|symbol| symbol.kind() != SymbolKind::File)
            .filter(|symbol| strings.is_none() || symbol.section_index() != strings)
            .map(|symbol| Ok((symbol.name()?.to_owned(), symbol.size())))
            .collect::<Result<_>>()?;
        Ok(Self { path: path.to_owned(), bytes, board, flash_bytes, static_ram_bytes, symbols })
    }

    /// The symbols that show this fault.
    pub fn evidence_of(&self, fault: Fault) -> Vec<&str> {
        let names = self.symbols.iter().map(|(name, _)| name.as_str());
        names.filter(|name| fault.shows_in(name)).collect()
    }

    /// The total size of the symbols whose names `pick` accepts.
    pub fn size_of_symbols(&self, pick: impl Fn(&str) -> bool) -> u64 {
        self.symbols.iter().filter(|(name, _)| pick(name)).map(|(_, size)| size).sum()
    }
}
