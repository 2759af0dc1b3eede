//! Logs, exports and sheets of many makes. Each holds the readings 4.0, 3.9 and 4.7 unless it says otherwise.

use std::io::Write;

use bayeslet_input::{Data, Domain, Gaps, Kind, Query, Reading, Reason, Table};

const CLEAN: [f64; 3] = [4.0, 3.9, 4.7];

fn read(bytes: impl AsRef<[u8]>, column: Option<&str>) -> Result<Data, String> {
    let table = Table::from_reader(bytes.as_ref()).unwrap();
    table.read(&Query::new().readings(column, Domain::Reading)).map_err(|error| error.to_string())
}

/// A case is its text, after `NAME <- ` if a column is named. All that go wrong are reported.
#[track_caller]
fn assert_read(expected: &[f64], cases: &[&str]) {
    let values = |case: &str| {
        let (column, text) =
            case.split_once(" <- ").map_or((None, case), |(name, text)| (Some(name), text));
        read(text, column).map(|mut data| data.numbers.remove(0).values)
    };
    let is_right = |got: &Vec<f64>| {
        got.len() == expected.len()
            && got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12 * b.abs())
    };
    let results = cases.iter().map(|case| (case, values(case)));
    let wrong: Vec<_> = results
        .filter(|(_, got)| !got.as_ref().is_ok_and(is_right))
        .map(|wrong| format!("{wrong:?}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    let results = cases.iter().map(|(text, words)| {
        (text, words, read(text, None).map(|data| data.numbers[0].values.clone()))
    });
    let wrong =
        results.filter(|(_, words, got)| !got.as_ref().is_err_and(|error| error.contains(*words)));
    let wrong: Vec<_> = wrong.map(|wrong| format!("{wrong:?}")).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn serial_logs() {
    assert_read(
        &CLEAN,
        &[
            "Temp: 4.0\nTemp: 3.9\nTemp: 4.7",
            "Temperature = 4.0 *C\nTemperature = 3.9 *C\nTemperature = 4.7 *C",
            "Gewicht: 4,0 kg\nGewicht: 3,9 kg\nGewicht: 4,7 kg",
            "Distance 4.0 cm\nDistance 3.9 cm\nDistance 4.7 cm",
            "T=4.0C\nT=3.9C\nT=4.7C",
            ">volts:4.0\n>volts:3.9\n>volts:4.7",
            "Reading 1: 4.0\nReading 2: 3.9\nReading 3: 4.7",
            "Offset: 8123\nSample #1: 4.0 g\nSample #2: 3.9 g\nSample #3: 4.7 g",
            "1: 4.0\n2: 3.9\n3: 4.7",
            "A: 4.0\nB: 3.9\nC: 4.7",
            "Sample 1 - 4.0\nSample 2 - 3.9\nSample 3 - 4.7",
            "[12:00:01.120] 4.0\n[12:00:02.131] 3.9\n[12:00:03.140] 4.7",
            "2 <- [12:00:01] 4.0 7\n[12:00:02] 3.9 8\n[12:00:03] 4.7 6",
            "[2026-03-02 08:00:01.120] 4.0\n[2026-03-02 08:00:02.131] 3.9\n[2026-03-02 08:00:03.140] 4.7",
            "[    1.204] adc: 4.0\n[    2.204] adc: 3.9\n[    3.204] adc: 4.7",
            "12:00:01.120 > 4.0\n12:00:02.131 > 3.9\n12:00:03.140 > 4.7",
            "12:00:01: 4.0\n12:00:01: 3.9\n12:00:02: 4.7",
            "2026-03-02T08:00:01Z 4.0\n2026-03-02T08:00:02Z 3.9\n2026-03-02T08:00:03Z 4.7",
            "09:41:09.001 -> Starting up\n09:41:09.050 -> Sensor found!\n09:41:10.120 -> 4.0\n09:41:11.133 -> 3.9\n09:41:12.146 -> 4.7",
            "y <- 09:41:09.050 -> x,y\n09:41:10.120 -> 1.5,4.0\n09:41:11.133 -> 1.2,3.9\n09:41:12.146 -> 1.3,4.7",
            "2026-03-02 08:00:01,120 - INFO - weight: 4.0\n2026-03-02 08:00:02,120 - INFO - weight: 3.9\n2026-03-02 08:00:03,120 - WARNING - weight: 4.7",
            "rst:0x1 (POWERON_RESET),boot:0x13\nload:0x3fff0030,len:1184\nentry 0x400805e4\n\x1b[0;32mI (318) main: Starting\x1b[0m\n\x1b[0;32mI (1318) adc: raw=4.0\x1b[0m\n\x1b[0;32mI (2318) adc: raw=3.9\x1b[0m\n\x1b[0;32mI (3318) adc: raw=4.7\x1b[0m",
            "temp <- *** Booting Zephyr OS build v3.5.0 ***\n[00:00:01.000,122] <inf> bme: temp: 4.0; press: 99.1\n[00:00:02.000,122] <inf> bme: temp: 3.9; press: 99.3\n[00:00:03.000,122] <inf> bme: temp: 4.7; press: 99.2",
            "HX711 demo v1.2\nInitializing the scale...\nSample rate: 80\nReadings:\n4.0\n3.9\n4.7",
            "Booting\nReady\n4.0\n3.9\n4.7",
            "Booting\nScale is ready\n4.0\n3.9\n4.7",
            "\0\0ets Jan  8 2013,rst cause:2, boot mode:(3,6)\n\nsetup done\n4.0\n3.9\n4.7",
            "Tare: 8123\nGain: 128\nBaud 9600\nWeight 4.0\nWeight 3.9\nWeight 4.7",
            "Temp: 4.0\nWiFi lost, retrying\nTemp: 3.9\nTemp: nan\nTemp: ovf\nTemp: 4.7\nAverage: 4.2\nDone",
            "Temperature <- Humidity: 48.2%  Temperature: 4.0°C 39.2°F\nHumidity: 48.1%  Temperature: 3.9°C 39.0°F\nHumidity: 48.3%  Temperature: 4.7°C 40.5°F",
            "z <- X: 0.01, Y: 0.02, Z: 4.0 m/s^2\nX: 0.02, Y: 0.01, Z: 3.9 m/s^2\nX: 0.01, Y: -0.02, Z: 4.7 m/s^2",
            "b <- a:1.5,b:4.0\na:1.2,b:3.9\na:1.4,b:4.7",
            "b <- a:1.5\tb:4.0\na:1.2\tb:3.9\na:1.4\tb:4.7",
            "ch1 <- ch0:512 ch1:4.0\nch0:514 ch1:3.9\nch0:511 ch1:4.7",
            "AIN1 <- AIN0: 12\nAIN1: 4.0\n\nAIN0: 13\nAIN1: 3.9\n\nAIN0: 11\nAIN1: 4.7",
            "accel 3 <- accel: 0.1 0.2 4.0\ngyro: 1 2 3\naccel: 0.2 0.1 3.9\ngyro: 2 1 3\naccel: 0.1 0.1 4.7\ngyro: 1 1 2",
            "t=1003 v=4.0 state=ok\nt=2007 v=3.9 state=ok\nt=3011 v=4.7 state=warm",
            "{\"seq\": 1, \"temp\": 4.0}\n{\"seq\": 2, \"temp\": 3.9}\n{\"seq\": 3, \"temp\": 4.7}",
            "Temp (C): 4.0 OK\nTemp (C): 3.9 OK\nTemp (C): 4.7 HIGH",
            "2 <- Temp: 4.0\nTemp: 3.9\nTemp: 4.7",
        ],
    );
    assert_refused(&[
        ("Temp: 21.5\nHum: 40\nTemp: 21.6\nHum: 41", "several labels"),
        ("Temp 21.5\nHum 40\nTemp 21.6\nHum 41", "several labels"),
        ("CH 1: 512\nCH 2: 100\nCH 1: 513\nCH 2: 101", "\"CH 1\", \"CH 2\""),
        ("Node A: t=21.5\nNode B: t=30.1\nNode A: t=21.6\nNode B: t=30.0", "several labels"),
        (
            "Left: 1.5\nLeft: 1.6\nLeft: 1.4\nRight: 2.5\nRight: 2.6\nRight: 2.4\nRight: 2.5",
            "several labels",
        ),
        ("Temp: 4.0\nTemp: 3.9 Temp: 4.1\nTemp: 4.7", "line 2 has one label twice"),
        ("Temp: 4.0\nTemp: 3.9\nTemp: error\nTemp: 4.7", "line 3"),
        ("512\n513\nSensor reset\n511", "line 3"),
    ]);
}

#[test]
fn signs_units_and_statuses_beside_the_number() {
    assert_read(
        &[-4.0, 3.9, -4.7],
        &[
            "-   4.0 g\n+   3.9 g\n-   4.7 g",
            "-   4.0 g\n    3.9 g\n-   4.7 g",
            "- 4.0\n  3.9\n- 4.7",
            "N     -    4.0 g\nN     +    3.9 g\nN     -    4.7 g",
            "G  -  4.0 kg\nG     3.9 kg\nG  -  4.7 kg",
            "S S    -4.0 g\nS S     3.9 g\nS D    -4.7 g",
            "ST,GS,-   4.0kg\nST,GS,+   3.9kg\nUS,GS,-   4.7kg",
            "ST,-,4.0,g\nST,+,3.9,g\nST,-,4.7,g",
            "Net: -  4.0 g\nNet: +  3.9 g\nNet: -  4.7 g",
            "12:00:01 -  4.0 g\n12:00:02 +  3.9 g\n12:00:03 -  4.7 g",
            "-4.0 g S\n3.9 g\n-4.7 g ?",
        ],
    );
    assert_read(&[-0.4, 0.3, -0.5], &["Net  -  .4 g\nNet     .3 g\nNet  -  .5 g"]);
    assert_read(&[-4.0, -3.9, -4.7], &["N  -   4.0 g\nN  -   3.9 g\nN  -   4.7 g"]);
    assert_read(
        &CLEAN,
        &[
            "4.0 V\n3900 mV\n4.7 V",
            "4.0kΩ\n3900Ω\n0.0047MΩ",
            "4.0 kOhm\n3900 Ohm\n4.7 kOhm",
            "I: 4.0 mA DC\nI: 3900 µA DC\nI: 4700 uA DC",
            "08:00:00 4.0 g\n08:00:01 3900 mg\n08:00:02 4.7 g",
            "time weight\n08:00:00 4.0 g\n08:00:01 3900 mg\n08:00:02 4.7 g",
            "Zeit;Wert;Einheit\n08:00;4,0;mA\n08:01;3900;µA\n08:02;4,7;mA",
            "unit,reading\nV,4.0\nmV,3900\nV,4.7",
            "No,Reading,Mode,Unit\n1,4.0,DC,V\n2,3900,DC,mV\n3,4.7,DC,V",
            "id,K (g/L)\nA,400 mg/dL\nB,3.9\nC,4.7 g/L",
            "t,mass\n0.5,4.0 g\n2.25,3.9 g\n2.5,4.7 g",
            "dose,value\n10 mg,4.0\n10 mg,3.9\n20 mg,4.7",
            "value,operator\n4.0,A\n3.9,C\n4.7,A",
            "4.0 g, 3.9 g, 4.7 g",
            "A,4.0 OK\nB,3.9 (unstable)\nC,4.7 OK",
            "\x02 4.0 kg\x03\n\x02 3.9 kg\x03\n\x02 4.7 kg\x03",
            "Net <- Net 4.0 g\nTare 1.0 g\nNet 3.9 g\nTare 1.0 g\nNet 4.7 g\nTare 1.0 g",
            "a <- a,b\n-,-\n4.0,1\n3.9,5\n4.7,2",
            "4.0%\n3.9%\n4.7%",
            "beta <- id strand beta\nx + 4.0\ny - 3.9\nz - 4.7",
        ],
    );
    assert_refused(&[
        ("4.0 g\n0.14 oz\n4.1 g", "line 1 has the unit \"g\" and line 2 has the unit \"oz\""),
        ("T: 21.5 °C\nT: 70.7 °F\nT: 21.6 °C", "\"°F\""),
        ("1.0 V DC\n1.0 V DC\n0.1 V AC", "line 3"),
        ("value,unit\n5.1,mmol/L\n92,mg/dL", "\"mg/dL\""),
        ("- 4.0\n- 3.9\n- 4.7", "minus sign or with a dash"),
        ("temp,weight\n21.5,4.0 g\n21.2,3.9 g\n21.4,4.1 g", "several columns"),
        ("time,weight\n10.5,4.0 stone\n12.0,3.9 stone\n13.1,4.1 stone", "line 2, column 2"),
    ]);
    let bounds = read("flag,value\n<,0.1\n,0.4\n>,9", None).unwrap();
    assert!(bounds.numbers[0].readings().eq([
        Reading::Below(0.1),
        Reading::Value(0.4),
        Reading::Above(9.0)
    ]));
}

#[test]
fn exports_with_a_preamble_and_rows_of_units() {
    assert_read(
        &CLEAN,
        &[
            "Model,MSO54\nFirmware,1.2.3\nSample Interval,4e-10\nRecord Length,3\nGating,0.0%\nProbe,10\nVertical Scale,2\n\nTIME,CH1\n-1e-9,4.0\n0,3.9\n1e-9,4.7",
            "Model,X\nRate,1000\nGain,4\n0.0,4.0\n1.0,3.9\n2.0,4.7",
            "x-axis,1\nsecond,Volt\n-1.0E-03,+4.0E+00\n0.0E+00,+3.9E+00\n+1.0E-03,+4.7E+00",
            "CH2 <- Source,CH1,CH2\nSecond,Volt,Volt\n0.1,1.5,4.0\n0.2,1.2,3.9\n0.3,1.4,4.7",
            "Time,Channel A\n(ms),(V)\n\n0.0,4.0\n0.5,3.9\n1.0,4.7",
            "5 <- Record Length,3,,-0.001,4.0,\nSource,CH1,,0.000,3.9,\n,,,0.001,4.7,",
            "Temperatur <- Gerät;Logger 7\nIntervall;60\n\nZeit;Temperatur;Feuchte\nSekunden;Grad Celsius;Prozent\n0;4,0;40\n60;3,9;41\n120;4,7;40",
            "Zeit;Temperatur\nSekunden;Grad Celsius\n0;4,0\n60;3,9\n120;4,7",
            "\"TOA5\",\"Site\",\"CR300\",\"12\"\n\"TIMESTAMP\",\"RECORD\",\"Level\"\n\"TS\",\"RN\",\"meters\"\n\"\",\"\",\"Smp\"\n\"2026-03-02 08:00:00\",17,4.0\n\"2026-03-02 08:00:01\",18,\"NAN\"\n\"2026-03-02 08:00:02\",19,3.9\n\"2026-03-02 08:00:03\",20,4.7",
            "LabVIEW Measurement\t\nWriter_Version\t2\nDecimal_Separator\t,\n***End_of_Header***\t\n\t\nChannels\t1\t\nSamples\t3\t\nX0\t0,0E+0\t\nDelta_X\t1,000000\t\n***End_of_Header***\t\t\nX_Value\tVoltage\tComment\n\t4,000000\n\t3,900000\n\t4,700000",
            "\"Plot Title: Bath\"\n\"#\",\"Date Time, GMT+01:00\",\"Temp, °C (LGR S/N: 1234)\",\"Stopped\"\n1,03/02/26 08:00:00 AM,4.0,\n2,03/02/26 08:01:00 AM,3.9,\n3,03/02/26 08:02:00 AM,4.7,Logged",
            "Channel 1 <- Name:,Scan\nChannels:,2\nChannel 1,Thermocouple,K\n\nScan,Channel 1,Channel 2\n1,4.0,20.1\n2,3.9,20.3\n3,4.7,20.2",
            "[Header]\nOperator=Ann\nGain=2\n[Data]\nindex\tsignal\n0\t4.0\n1\t3.9\n2\t4.7",
            "% exported by the rig\n% gain 10\n4.0\n3.9\n4.7",
            "Sample ID   Net weight (g)\n---------   --------------\nCup one     4.0\nCup two     3.9\nCup three   4.7",
            "timestamp value\n2026-03-02 08:00:00 4.0\n2026-03-02 08:00:01 3.9\n2026-03-02 08:00:02 4.7",
            "```\n| id | K |\n|---|---|\n| A | 4.0 |\n| B | 3.9 |\n| C | 4.7 |\n```",
            "Lot,1234\nTemp,4.1\n\nsample,K\nA,4.0\nB,3.9\nC,4.7",
            "id,K\nQC,4.0\n1,3.9\n2,4.7",
            "Instrument,XR 200\nLot,77\n\nA,4.0\nB,3.9\nC,4.7",
            "Potassium, ward 3\n08:00;4,0\n08:01;3,9\n08:02;4,7",
            "Instrument,XR 200\nLot,4\n\n1,4.0\n2,3.9\n3,4.7",
            "Lot,1234\n\nA,4.0\nB,3.9\nC,4.7",
            "2024-03-01\nweight\n4.0\n3.9\n4.7",
            "at,K\n0h,4.0\n0h,3.9\n2h,4.7",
            "#,value\n1,4.0\n2,3.9\n3,4.7",
            "id,K\n#1,4.0\n#2,3.9\n#3,4.7",
            "id,K\nA,4.0\n#B,9.9\n// X,9.9\nC,3.9\nD,4.7",
        ],
    );
}

#[test]
fn a_setting_is_no_reading_and_a_reading_is_no_setting() {
    assert_read(
        &CLEAN,
        &[
            "Lot,1234\nA,4.0\nB,3.9\nC,4.7",
            "Temperature;23,55\n;\nAnn;4,0\nBob;3,9\nEve;4,7",
            ",Lot,1234\n,,\n,1,4.0\n,2,3.9\n,3,4.7",
            "# Lot,1234\nAnn,4.0\nBob,3.9\nEve,4.7",
            "Control,4.0\nS1,3.9\nS2,4.7",
            "Balance check\nweight\n4.0\n3.9\n4.7",
            "at,K\n0h,4.0\n0h,3.9\n0h,4.7",
            "K <- Run 12\n#,K,Na\n1,4.0,140\n2,3.9,141\n3,4.7,139",
        ],
    );
    assert_read(
        &[4.0, 3.9, 4.7, 4.2],
        &["id,K\nS1,4.0\nS2,3.9\nS3,4.7\nControl,4.2", "id,K\n1,4.0\n2,3.9\n3,4.7\nControl,4.2"],
    );
    assert_read(
        &[1234.0, 4.0, 3.9, 4.7],
        &[
            "ID,K\nLot,1234\nAnn,4.0\nBob,3.9\nEve,4.7",
            "town,rain\nLeeds,1234\nYork,4.0\nBath,3.9\nEly,4.7",
        ],
    );
    assert_refused(&[
        ("Lot,1234\nAnn,4.0\nBob,3.9\nEve,4.7", "line 1 may be a setting"),
        ("Operator,Ann\nTemp,21.5\nS1,4.0\nS2,3.9\nS3,4.7", "line 2 may be a setting"),
        ("A 4.0\nB\t3.9\nC\t4.7\nD\t4.1", "line 1 has 1 cell(s)"),
        ("who,K\nLow,1.05\nHigh,90.1\n\nwho,K\nAnn,4.0\nBob,3.9\nEve,4.2", "line 5"),
        ("who,K\nAnn,4.0\nBob,3.9\nEve,4.7\nMean,4.2\nHajonta,0.44", "line 6 looks like"),
    ]);
}

#[test]
fn short_glued_and_shared_labels() {
    assert_read(
        &CLEAN,
        &[
            "X <- X 4.0\nY 7.1\nX 3.9\nY 7.2\nX 4.7\nY 7.0",
            "ch2 <- ch1,512\nch2,4.0\nch1,513\nch2,3.9\nch1,511\nch2,4.7",
            "X <- X4.0 Y7.1\nX3.9 Y7.2\nX4.7 Y7.0",
            "NDCV+4.00E+00\nNDCV+3.90E+00\nNDCV+4.70E+00",
            "gyro y <- acc x=1 y=7\ngyro x=2 y=4.0\nacc x=1 y=8\ngyro x=2 y=3.9\nacc x=1 y=7\ngyro x=3 y=4.7",
            "Probe 1 (index 0) is: 4.0\nProbe 1 (index 0) is: 3.9\nProbe 1 (index 0) is: 4.7",
            "4.0 H\n3.9 L\n4.7 N",
            "A 4.0 H\nB 3.9 L\nC 4.7 N",
            "?      4.0 g\n       3.9 g\n       4.7 g",
            "[08:00:00] - 4.0 g\n[08:00:01] - 3.9 g\n[08:00:02] - 4.7 g",
            "2 <- (0.1, 4.0)\n(0.3, 3.9)\n(0.2, 4.7)",
            "array([4. , 3.9, 4.7])",
        ],
    );
    assert_read(&[1.002, 0.998, 1.001], &["1.002 V\n998 mV\n1.001 V"]);
    assert_refused(&[
        ("X 4.0\nY 7.1\nX 3.9\nY 7.2", "cannot be pooled: \"X\", \"Y\""),
        ("NDCV+4.02E+00\nNACV+1.03E-02\nNDCV+4.01E+00\nNACV+1.01E-02", "several labels"),
        (
            "Sensor 1 t: 21.5\nSensor 2 t: 30.1\nSensor 1 t: 21.6\nSensor 2 t: 30.0",
            "several labels",
        ),
        ("sensor = 512 output = 127\nsensor = 514 output = 128", "several labels"),
        ("08:00 21.5 C\n08:01 70.7 F\n08:02 21.6 C", "line 2 has the unit \"F\""),
        ("Sample 1,98\nSample 2,97\nSample 3,99", "two ways"),
        ("Run 12,\nSample 1,98\nSample 2,97\nSample 3,99", "two ways"),
    ]);
}

#[test]
fn row_names_indices_and_times_are_no_readings() {
    assert_read(
        &CLEAN,
        &[
            "\"x\"\n\"1\" 4.0\n\"2\" 3.9\n\"3\" 4.7",
            "x\n1 4.0\n2 3.9\n3 4.7",
            "\"lot\" \"K\"\n\"1\" \"a b\" 4.0\n\"2\" \"a b\" 3.9\n\"5\" \"c\" 4.7",
            "K <- \"Na\",\"K\"\n\"a\",140,4.0\n\"b\",141,3.9\n\"c\",139,4.7",
            "\"\";\"x\"\n\"1\";4\n\"2\";3,9\n\"3\";4,7",
            ",0\n0,4.0\n1,3.9\n2,4.7",
            ",K\n3,4.0\n17,3.9\n12,4.7",
            "1 <- ,0,1\n0,1.5,4.0\n1,1.2,3.9\n2,1.3,4.7",
            "Time (s),Force (N)\n0.02,4.0\n0.51,3.9\n0.60,4.7",
            "millis,adc\n1003,4.0\n2007,3.9\n3011,4.7",
            "1700000001,4.0\n1700000013,3.9\n1700000022,4.7",
            "Reading,Voltage\n1,4.0\n2,3.9\n3,4.7",
            "trial,time\n1,4.0\n2,3.9\n3,4.7",
            "2 <- <>,1,2\nA,0.5,4.0\nB,0.4,3.9\nC,0.6,4.7",
            "3 <- Well,450,620\nA1,0.5,4.0\nA2,0.4,3.9\nA3,0.6,4.7",
        ],
    );
    assert_refused(&[
        ("0\n4.0\n3.9\n4.7", "line 1 counts from 0"),
        ("time,weight\n1.5,\n2.5,\n2.7,", "no column looks like readings"),
    ]);
    for text in [
        ",0,1\n0,0.9,0.1\n1,0.2,0.8",
        "id,a,b\n7,0.9,0.1\n9,0.2,0.8",
        "\"V1\" \"V2\"\n\"1\" 0.9 0.1\n\"2\" 0.2 0.8",
        "gene,a,b,note\nx,0.9,0.1,checked\ny,0.2,0.8,",
    ] {
        assert_eq!(
            Table::from_text(text).unwrap().matrix().unwrap().values,
            [0.9, 0.1, 0.2, 0.8],
            "{text:?}"
        );
    }
    let kinds = Table::from_text("no,day,who,K,note\n1,1,Ann,4.0,\n2,1,Bob,3.9,\n3,2,Ann,4.7,")
        .unwrap()
        .columns()
        .unwrap();
    assert!(kinds.iter().map(|column| column.kind).eq([
        Kind::Index,
        Kind::Labels,
        Kind::Labels,
        Kind::Numbers,
        Kind::Empty
    ]));
}

#[test]
fn statistics_are_no_readings() {
    assert_read(
        &CLEAN,
        &[
            "rep,K\n1,4.0\n2,3.9\n3,4.7\nMean,4.2\nSD,0.436\nCV,10.4%",
            "Nr;K\n1;4,0\n2;3,9\n3;4,7\n\nMittelwert;4,2\nStandardabweichung;0,44\nSpannweite;0,8",
            "n°;K\n1;4,0\n2;3,9\n3;4,7\nKeskiarvo;4,2\nHajonta;0,44",
            "id,K\nS1,4.0\nS2,3.9\nS3,4.7\nStd. Dev.,0.436\nn,3",
            "name,K\nAnn,4.0\nBob,3.9\nMax,4.7\nAverage,4.2\nSD,0.44",
            "name,K\nAnn,4.0\nBob,3.9\nMax,4.7",
            "id,K\nS1,4.0\nS2,3.9\nControl,4.7",
            "id,K\n1,4.0\n2,3.9\n3,4.7\nx̄,4.2\ns,0.44\n+2SD,5.07\n95% CI,1.1",
            "id,K\nS1,4.0\nS2,3.9\nS3,4.7\nMean:,4.2\n%CV,10.4\n2SD,0.87",
            "id,K\nMean,4.2\n1,4.0\n2,3.9\n3,4.7",
            "K,note\n4.0,\n3.9,\n4.7,\n4.2,mean",
            "K <- rep,K\n1,4.0,,Mean,4.2\n2,3.9,,SD,0.44\n3,4.7",
            "rep,value,,stat,x\n1,4.0,,n,3\n2,3.9,,Mean,4.2\n3,4.7,,,",
            "mode,K\nAVG,4.0\nAVG,3.9\nAVG,4.7",
        ],
    );
    assert_refused(&[
        ("rep,K\n1,4.0\n2,3.9\n3,4.7\n,4.2", "line 5"),
        ("id,K\nA,4.0\nB,3.9\nC,4.7\nKeskiarvo,4.2", "line 5"),
        ("4.0\n3.9\n4.7\n4.2\n0.436", "line 4"),
        ("id,K\nS1,4.0\nS2,3.9\nS3,4.1\nS4,4.0\nS5,4.1\nBias,0.5", "line 7"),
        ("4.0\n3.9\n4.7\n\n4.2", "line 5"),
        ("who,K\nAnn,4.0\nBob,3.9\nEve,4.7\nSD,0.44", "line 5"),
        ("who,K\nAnn,4.0\nBob,3.9\nEve,4.7\nMean of all,4.2", "line 5"),
        ("id,K\nA,4.0\nB,3.9\nC,4.7\nMW,4.2", "line 5"),
    ]);
    let text = "run,rep,K\n1,a,4.1\n1,b,3.9\n,Avg,4.0\n2,a,4.3\n2,b,<4.5\n,Avg,4.4";
    let data = Table::from_text(text)
        .unwrap()
        .read(&Query::new().readings(None, Domain::Reading).label("run"))
        .unwrap();
    assert_eq!(
        (data.numbers[0].readings().last(), &data.labels[0].of_row[..]),
        (Some(Reading::Below(4.5)), &[0, 0, 1, 1][..])
    );
    assert_eq!(
        (&data.record.passed(Reason::Summary).unwrap().lines[..], data.record.line_of(2)),
        (&[4, 7][..], 5)
    );
}

#[test]
fn no_line_is_lost_without_a_word() {
    assert_refused(&[
        ("Serum sodium\nhaemolysed\n140\n141", "line 2"),
        ("Net weight\nOVER\n4.0\n4.1", "line 2"),
        ("id,K\nS1,4.9\nS2,3.1\n\nnew lot,again\nS3,4.0\nS4,4.1\nS5,4.2", "line 5"),
        ("name,K\nAnn,4.2\nsee,below\nBob,4.0\nEve,4.1", "line 3"),
        ("time,K\n08:00,clotted\n08:01,4.0\n08:02,4.1", "line 2"),
        ("id,value,note\nA,4.0\nB,3,9\nC,4.1", "line 3"),
        ("id,value,note\nA,998.5,\nB,1,002.5,\nC,999.1,", "line 3"),
        ("1,139.9\n1,140.1\n2,140.0", "two ways"),
        ("Masse\n998\n1.002\n997", "two ways"),
        ("140 139 138\n141", "line 1"),
    ]);
    assert_read(
        &[998.5, 1002.5, 1001.0],
        &["Masse\n998,5\n1 002,5\n1 001,0", "id,m\nA,998.5\nB,1 002.5\nC,1 001"],
    );

    assert_read(
        &[1.5, -1.4, 30.0, 31.0],
        &[
            "type,x\nQC,1.5\nControl,-1.4\nQC,NA\nQC,30\nQC,31",
            "a,b,x\nQC,y,1.5\nControl,y,-1.4\nQC,y,\n,y,30\nQC,y,31",
        ],
    );

    let text = "Bath 2\n\nt,K (mV)\n1,4.0\n# rinsed\n2,nan\n3,+9.9E+37\n4,OL\n5,-9999\n6,Undetermined\n7,3.9\n";
    let table = Table::from_text(text).unwrap().with_missing(&["-9999.0".into()]);
    let record = table.read(&Query::new().readings(None, Domain::Real)).unwrap().record;
    assert_eq!(
        (record.rows, record.skipped, record.columns[0].unit.as_deref()),
        (2, 5, Some("mV"))
    );
    assert_eq!(
        record.to_string(),
        "Read \"K (mV)\" from lines 4 to 11. Passed over line 1 (above the data), line 5 (comment), \
         lines 6, 9 and 10 (no value) and lines 7 to 8 (overload code)."
    );
}

#[test]
fn labels_of_logs_and_units_of_groups() {
    let log = Table::from_text("a: 1.5 V\nb: 20 mA\na: 1600 mV\nb: 21 mA").unwrap();
    let data = log.read(&Query::new().readings(None, Domain::Real).by(["label"])).unwrap();
    assert_eq!(
        (&data.numbers[0].values[..], &data.labels[0].names[..]),
        (&[1.5, 20.0, 1.6, 21.0][..], &["a".into(), "b".into()][..])
    );
    let rising = Table::from_text("a: 1.5 V\nb: 20 mA\na: 1.6 V\nb: 45 mA").unwrap();
    let data = rising.read(&Query::new().readings(None, Domain::Real).by(["label"])).unwrap();
    assert_eq!(data.numbers[0].values, [1.5, 20.0, 1.6, 45.0]);
    let both = log
        .read(&Query::new().number("a", Domain::Real).number("b", Domain::Real).gaps(Gaps::Keep))
        .unwrap();
    assert_eq!(format!("{:?}", both.numbers[1].values), "[NaN, 20.0, NaN, 21.0]");

    let dittos = Table::from_text("lot,K\nA,4.0\n\",3.9\nB,4.7\n\",4.1").unwrap();
    assert_eq!(
        dittos.read(&Query::new().readings(None, Domain::Real).label("lot")).unwrap().labels[0]
            .of_row,
        [0, 0, 1, 1]
    );
}

#[test]
fn any_encoding_and_gzip() {
    let text = "Prüfer;Masse (µg)\r\nMüller;4,0\r\nMöller;3,9\r\nJosé;4,7\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
    };
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let gzip = gzip.finish().unwrap();
    assert!(Table::from_reader(&gzip[..gzip.len() - 9]).is_err());
    for bytes in [
        text.chars().map(|c| c as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gzip,
    ] {
        let query = Query::new().number("Masse", Domain::Real).label("Prüfer");
        let data = Table::from_reader(&bytes[..]).unwrap().read(&query).unwrap();
        assert_eq!(
            (&data.numbers[0].values[..], data.record.columns[0].unit.as_deref()),
            (&CLEAN[..], Some("µg"))
        );
        assert_eq!(data.labels[0].names, ["Müller", "Möller", "José"]);
    }
    for (bytes, unit) in [
        (&b"T (\xb0C)\n4.0\n3.9"[..], "°C"),
        (b"4.0 \xb5A\n3.9 \xb5A", "µA"),
        (b"m (\xb5g)\n4.0\n3.9", "µg"),
        (b"c (\xb5mol/L)\n4.0\n3.9", "µmol/L"),
        (b"4.0 mA\n3900 \xb5A", "mA"),
    ] {
        assert_eq!(read(bytes, None).unwrap().record.columns[0].unit.as_deref(), Some(unit));
    }
}

#[test]
fn a_formula_stays_text_at_any_separator() {
    let (table, mut copy) =
        (Table::from_text("id,estimate,se\na;=2+2,1,1\n\"b,@x\",-2,1").unwrap(), Vec::new());
    let query = Query::new().number("estimate", Domain::Real).number("se", Domain::Positive);
    let record = table.read(&query).unwrap().record;
    table.write_extended(&record, &["mean"], [[0.5], [1.5]], &mut copy).unwrap();
    assert_eq!(
        String::from_utf8(copy).unwrap(),
        "id,estimate,se,mean\na;'=2+2,1,1,0.5\n\"b,'@x\",-2,1,1.5\n"
    );
}
