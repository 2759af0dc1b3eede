//! Save, lose power, restore and continue.

use crate::session::{POTASSIUM, accepted, figures, run};
use bayeslet_tests::Board;

#[test]
fn a_restored_device_ends_with_the_bits_of_an_unbroken_one() {
    for (before, after) in [
        ("new\n4.0\n3.9\n4.0\nsend\n", "4.0\n4.7\n4.2\n"),
        ("new log step 0.1\n4.0\n<3.9\n4.0\n", "4.0\n4.7\n4.2\n"),
        ("new specimens\n4.0\n3.9\nnext\n5.0\n", "5.2\nnext\n4.7\n4.2\n"),
        ("new runs\n4.0\n3.9\nnext\n5.0\n", "5.2\nnext\n4.7\n4.2\n4.4\n"),
    ] {
        for board in Board::ALL {
            let before = format!("id 7\n{before}");
            let sent_before = accepted(board, &before).uart.len();
            let page = accepted(board, format!("{before}save")).uart.split_off(sent_before);
            let after = format!("{after}send\nsave");
            let unbroken = accepted(board, before + &after).uart.split_off(sent_before);
            assert_eq!(accepted(board, [&page, after.as_bytes()].concat()).uart, unbroken);
        }
    }
}

#[test]
fn a_page_moves_between_boards_and_a_damaged_one_is_refused_whole() {
    let mut page = accepted(Board::M0, format!("{POTASSIUM}save")).uart;
    let count = |page: &[u8]| {
        let outcome = run(Board::Riscv, [b"1\n2\n", page, b"report"].concat());
        (outcome.status, figures(&outcome.log, "Precision")[0])
    };
    assert_eq!(count(&page), (0, 6.0));
    // The last record's checksum, which comes just before the padding.
    let padding = page.windows(200).position(|bytes| bytes == [0xff; 200]).unwrap();
    page[padding - 2] = page[padding - 2] % 254 + 1;
    assert_eq!(count(&page), (2, 2.0));
}
