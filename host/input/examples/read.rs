//! Prints what the reader makes of a file: `read FILE [COLUMN [LABEL...]]`.

use bayeslet_input::{Domain, Error, Query, Table};

fn main() -> Result<(), Error> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let column = arguments.get(1).map(String::as_str).filter(|name| !name.is_empty());
    let query = Query::new().readings(column, Domain::Reading).labels(arguments.iter().skip(2));
    match Table::open(arguments.first().map_or("-", String::as_str))?.read(&query) {
        Ok(data) => {
            let values = &data.numbers[0].values;
            println!("{} {:?}\n{}", values.len(), &values[..values.len().min(12)], data.record);
        }
        Err(error) => println!("{error}"),
    }
    Ok(())
}
