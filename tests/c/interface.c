/* Calls every function of the C interface, with good arguments and bad. The expected figures are
 * closed forms or quadratures, as in the benchmark. Prints each line that fails. */

#include "bayeslet.h"
#include "board.h"
#include "print.h"

static int failures;

static void expect(bool holds, uint32_t line) {
    if (!holds) {
        print("failed on line ");
        print_count(line);
        print("\n");
        failures = 1;
    }
}

#define EXPECT(condition) expect((condition), __LINE__)
#define GIVES(status, call) EXPECT((call) == BAYESLET_STATUS_##status)
#define OK(call) GIVES(OK, call)
/* Within half a percent. */
#define NEAR(value, expected) EXPECT((value) / (expected) > 0.995f && (value) / (expected) < 1.005f)
#define VALUE(number) ((BayesletValue){(number), 0})
#define LINEAR BAYESLET_SCALE_LINEAR

static const float potassium[] = {4.0f, 3.9f, 4.0f, 4.0f, 4.7f, 4.2f};
static const BayesletModel plain = {0};
static const BayesletModel informed = {BAYESLET_NORMAL(4.45f, 0.6f), BAYESLET_GAMMA(2.0f, 0.5f)};
static const BayesletModel mistaken = {.sigma = BAYESLET_HALF_NORMAL(0.005f)};
static const BayesletLimit limit = {BAYESLET_LIMIT_SD, 0.3f};

static BayesletSummary summary;
static BayesletReport report;
static BayesletOffsets offsets;
static BayesletAssessment assessment;
static BayesletRange range;
static BayesletConflict conflict;
static BayesletDoubts doubts;
static BayesletDraw draws[2];
static BayesletSender sender = {1042, 1, 0};
static BayesletFrame frame;
static uint8_t page[BAYESLET_INTERVALS_BYTES];
static size_t length;

static BayesletReadings summarise(const float *values, size_t count) {
    BayesletReadings readings;
    OK(bayeslet_readings_init(&readings, LINEAR));
    for (size_t i = 0; i < count; i++) {
        OK(bayeslet_readings_push(&readings, values[i]));
    }
    return readings;
}

static void exact_readings(void) {
    BayesletReadings first = summarise(potassium, 2), readings = summarise(potassium + 2, 4);
    OK(bayeslet_readings_merge(&first, &readings));
    OK(bayeslet_readings_save(&first, page, BAYESLET_READINGS_BYTES, &length));
    OK(bayeslet_readings_restore(&readings, page, length));

    OK(bayeslet_readings_sigma(&readings, &informed, 0.95f, &summary));
    NEAR(summary.mean, 0.404392f);
    OK(bayeslet_readings_report(&readings, &informed, 0.95f, &report));
    NEAR(report.next.upper, 5.119372f);
    OK(bayeslet_readings_cv(&readings, &plain, 0.95f, &summary));
    NEAR(summary.median, 100 * 0.315569f / 4.133333f);
    OK(bayeslet_readings_assess(&readings, &informed, limit, 0.95f, &assessment));
    NEAR(assessment.probability, 0.282851f);
    EXPECT(assessment.verdict == BAYESLET_VERDICT_UNDECIDED && assessment.more_readings > 0);
    OK(bayeslet_readings_tolerance(&readings, &plain, 0.95f, 0.95f, &range));
    NEAR(range.high.coarse, 5.4351f);
    OK(bayeslet_readings_conflict(&readings, &mistaken, &conflict));
    EXPECT(conflict.sigma && !conflict.mu);
    OK(bayeslet_readings_draws(&readings, &plain, 1, draws, 2));
    EXPECT(draws[0].sigma > 0 && draws[1].sigma > 0 && draws[0].sigma != draws[1].sigma);
    OK(bayeslet_readings_send(&readings, &sender, &report, &frame));
    EXPECT(sender.sequence == 1 && frame.length > 40 && frame.bytes[frame.length - 1] == 0);

    static const BayesletModel lognormal = {.sigma = BAYESLET_LOGNORMAL(0.367879f, 0.5f)};
    OK(bayeslet_readings_sigma(&readings, &lognormal, 0.95f, &summary));
    NEAR(summary.median, 0.325989f);
    static const float table[] = {-8, -4.5f, -2, -0.5f, 0, -0.5f, -2, -4.5f, -8};
    static const BayesletModel tabulated = {.sigma = BAYESLET_TABLE(-3, 0.5f, table, 9)};
    OK(bayeslet_readings_sigma(&readings, &tabulated, 0.95f, &summary));
    NEAR(summary.median, 0.325989f);

    OK(bayeslet_readings_init(&readings, BAYESLET_SCALE_LOG));
    for (size_t i = 0; i < 6; i++) {
        OK(bayeslet_readings_push(&readings, potassium[i]));
    }
    OK(bayeslet_readings_sigma(&readings, &plain, 0.95f, &summary));
    NEAR(summary.median, 0.0732386f);
}

static void large_counts_keep_their_digits(void) {
    BayesletReadings readings;
    BayesletStatistics statistics;
    OK(bayeslet_readings_init(&readings, LINEAR));
    OK(bayeslet_readings_push_count(&readings, 2000000001));
    OK(bayeslet_readings_push_count(&readings, 2000000003));
    OK(bayeslet_readings_push_value(&readings, (BayesletValue){2e9f, 5}));
    OK(bayeslet_readings_statistics(&readings, &statistics));
    EXPECT(statistics.count == 3 && statistics.mean.coarse == 2e9f);
    NEAR(statistics.mean.fine, 3.0f);
    NEAR(statistics.sd, 2.0f);
    OK(bayeslet_readings_offsets(&readings, &plain, 0.95f, &offsets));
    NEAR(offsets.origin.fine + offsets.mu.median, 3.0f);
}

static void rounded_and_censored_readings(void) {
    static BayesletIntervals first, rest;
    OK(bayeslet_intervals_init(&first, LINEAR, 0.1f));
    OK(bayeslet_intervals_init(&rest, LINEAR, 0.1f));
    for (size_t i = 0; i < 6; i++) {
        OK(bayeslet_intervals_push(i < 2 ? &first : &rest, VALUE(potassium[i])));
    }
    OK(bayeslet_intervals_merge(&first, &rest));
    OK(bayeslet_intervals_save(&first, page, BAYESLET_INTERVALS_BYTES, &length));
    OK(bayeslet_intervals_restore(&rest, page, length));
    OK(bayeslet_intervals_report(&rest, &plain, 0.95f, &report));
    NEAR(report.sigma.median, 0.314265f);
    OK(bayeslet_intervals_cv(&rest, &plain, 0.95f, &summary));
    NEAR(summary.median, 100 * 0.314265f / 4.133333f);
    OK(bayeslet_intervals_offsets(&rest, &plain, 0.95f, &offsets));
    NEAR(offsets.origin.coarse + offsets.mu.median, 4.133333f);
    OK(bayeslet_intervals_assess(&rest, &plain, (BayesletLimit){BAYESLET_LIMIT_CV, 1}, 0.95f,
                                 &assessment));
    EXPECT(assessment.verdict == BAYESLET_VERDICT_FAIL);
    OK(bayeslet_intervals_tolerance(&rest, &plain, 0.95f, 0.95f, &range));
    NEAR(range.high.coarse, 5.4351f);
    OK(bayeslet_intervals_conflict(&rest, &informed, &conflict));
    EXPECT(!conflict.sigma && !conflict.mu);
    OK(bayeslet_intervals_draws(&rest, &plain, 1, draws, 2));
    OK(bayeslet_intervals_send(&rest, &sender, NULL, &frame));

    BayesletWatch watch;
    OK(bayeslet_watch_init(&watch, LINEAR, 0));
    OK(bayeslet_intervals_init(&rest, LINEAR, 0));
    OK(bayeslet_intervals_push_below(&rest, VALUE(3.95f)));
    OK(bayeslet_intervals_push_above(&rest, VALUE(4.5f)));
    OK(bayeslet_watch_push_censored(&watch));
    for (size_t i = 0; i < 4; i++) {
        OK(bayeslet_intervals_push(&rest, VALUE(i < 3 ? 4.0f : 4.2f)));
        OK(bayeslet_watch_push(&watch, VALUE(i < 3 ? 4.0f : 4.2f)));
    }
    OK(bayeslet_intervals_sigma(&rest, &plain, 0.95f, &summary));
    NEAR(summary.median, 0.371669f);
    OK(bayeslet_intervals_doubts(&rest, &plain, &watch, &doubts));
    EXPECT(!doubts.has_outlier);
}

static float scratch[21 * 41];

static void an_explicit_grid(void) {
    static BayesletIntervals intervals;
    BayesletGridReport answer;
    BayesletGrid grid = {{{3, 0}, {5.5f, 0}, 21}, {{0.05f, 0}, {2.05f, 0}, 41}, scratch, 21 * 41};
    OK(bayeslet_intervals_init(&intervals, LINEAR, 0));
    for (size_t i = 0; i < 6; i++) {
        OK(bayeslet_intervals_push(&intervals, VALUE(potassium[i])));
    }
    OK(bayeslet_intervals_report_on(&intervals, &informed, &grid, 0.95f, &answer));
    NEAR(answer.report.sigma.mean, 0.404392f);
    EXPECT(!answer.edge && !answer.coarse);
    grid.length--;
    GIVES(INVALID_GRID, bayeslet_intervals_report_on(&intervals, &informed, &grid, 0.95f, &answer));
}

static void duplicates_of_specimens(void) {
    BayesletSpecimens first, rest;
    BayesletWatch watch;
    BayesletReadings pair;
    OK(bayeslet_specimens_init(&first, LINEAR, 0));
    OK(bayeslet_specimens_init(&rest, LINEAR, 0));
    OK(bayeslet_watch_init(&watch, LINEAR, 0));
    for (size_t i = 0; i < 6; i += 2) {
        OK(bayeslet_watch_push(&watch, VALUE(potassium[i])));
        OK(bayeslet_watch_push(&watch, VALUE(potassium[i + 1])));
        OK(bayeslet_watch_end_group(&watch, &pair));
        OK(bayeslet_specimens_add(i < 2 ? &first : &rest, &pair));
    }
    OK(bayeslet_specimens_merge(&first, &rest));
    OK(bayeslet_specimens_save(&first, page, BAYESLET_SPECIMENS_BYTES, &length));
    OK(bayeslet_specimens_restore(&rest, page, length));
    OK(bayeslet_specimens_sigma(&rest, &plain, 0.95f, &summary));
    NEAR(summary.median, 0.234405f);
    OK(bayeslet_specimens_report(&rest, &plain, 0.95f, &report));
    EXPECT(report.count == 6 && !report.has_mu && !report.has_next);
    GIVES(NO_CV, bayeslet_specimens_cv(&rest, &plain, 0.95f, &summary));
    OK(bayeslet_specimens_assess(&rest, &plain, (BayesletLimit){BAYESLET_LIMIT_SD, 2}, 0.95f,
                                 &assessment));
    EXPECT(assessment.verdict == BAYESLET_VERDICT_PASS);
    OK(bayeslet_specimens_conflict(&rest, &mistaken, &conflict));
    EXPECT(conflict.sigma);
    OK(bayeslet_specimens_send(&rest, &sender, &report, &frame));
}

static void runs_of_one_material(void) {
    static const float values[5][5] = {
        {4.25f, 4.14f, 4.25f, 4.21f, 4.46f}, {3.91f, 3.87f, 3.88f, 3.86f, 3.83f},
        {4.11f, 4.16f, 4.12f, 4.19f, 4.12f}, {4.06f, 4.15f, 4.09f, 4.02f, 4.04f},
        {4.10f, 4.18f, 4.05f, 4.05f, 4.12f},
    };
    static BayesletRuns first, rest;
    OK(bayeslet_runs_init(&first, LINEAR, 0));
    OK(bayeslet_runs_init(&rest, LINEAR, 0));
    for (size_t i = 0; i < 5; i++) {
        const BayesletReadings run = summarise(values[i], 5);
        OK(bayeslet_runs_add(i < 2 ? &first : &rest, &run));
    }
    OK(bayeslet_runs_merge(&first, &rest));
    OK(bayeslet_runs_save(&first, page, BAYESLET_RUNS_BYTES, &length));
    OK(bayeslet_runs_restore(&rest, page, length));
    OK(bayeslet_runs_sigma(&rest, &plain, 0.95f, &summary));
    NEAR(summary.median, 0.0671367f);
    OK(bayeslet_runs_between_run(&rest, &plain, 0.95f, &summary));
    NEAR(summary.median, 0.152106f);
    OK(bayeslet_runs_within_lab(&rest, &plain, 0.95f, &summary));
    NEAR(summary.median, 0.167405f);
    OK(bayeslet_runs_cv(&rest, &plain, 0.95f, &summary));
    NEAR(summary.median, 100 * 0.0671367f / 4.0888f);
    OK(bayeslet_runs_within_lab_cv(&rest, &plain, 0.95f, &summary));
    NEAR(summary.median, 100 * 0.167405f / 4.0888f);
    OK(bayeslet_runs_report(&rest, &plain, 0.95f, &report));
    NEAR(report.mu.median, 4.0888f);
    OK(bayeslet_runs_offsets(&rest, &plain, 0.95f, &offsets));
    NEAR(offsets.origin.coarse + offsets.next.median, 4.0888f);
    OK(bayeslet_runs_assess(&rest, &plain, limit, 0.95f, &assessment));
    EXPECT(assessment.verdict == BAYESLET_VERDICT_PASS);
    OK(bayeslet_runs_assess_within_lab(&rest, &plain, limit, 0.95f, &assessment));
    EXPECT(assessment.verdict == BAYESLET_VERDICT_UNDECIDED);
    OK(bayeslet_runs_tolerance(&rest, &plain, 0.95f, 0.95f, &range));
    EXPECT(range.low.coarse < report.next.lower && range.high.coarse > report.next.upper);
    OK(bayeslet_runs_conflict(&rest, &mistaken, &conflict));
    EXPECT(conflict.sigma);
    OK(bayeslet_runs_draws(&rest, &plain, 1, draws, 2));
    OK(bayeslet_runs_send(&rest, &sender, &report, &frame));
}

static void an_outlier_is_named(void) {
    BayesletWatch watch, restored;
    BayesletReadings readings;
    OK(bayeslet_watch_init(&watch, LINEAR, 0));
    for (size_t i = 0; i < 7; i++) {
        OK(bayeslet_watch_push(&watch, VALUE(i < 6 ? potassium[i] : 40)));
    }
    OK(bayeslet_watch_save(&watch, page, BAYESLET_WATCH_BYTES, &length));
    OK(bayeslet_watch_restore(&restored, page, length));
    OK(bayeslet_watch_doubts(&restored, &doubts));
    EXPECT(doubts.has_outlier && doubts.outlier.coarse == 40);
    OK(bayeslet_watch_readings(&restored, &readings));
    OK(bayeslet_readings_report(&readings, &plain, 0.95f, &report));
    EXPECT(report.count == 7);
}

/* Unit i can only be in bin i. */
static float diagonal(void *calls, size_t unit, float *row) {
    ++*(int *)calls;
    row[unit] = 1;
    row[1 - unit] = 0;
    return 0;
}

static void mixtures(void) {
    enum { FLOATS = BAYESLET_NPMLE_FLOATS(2, 2) };
    static const float counts[] = {1, 3}, start[] = {0.9f, 0.1f};
    static const BayesletSettings settings = {.start = start};
    int calls = 0;
    BayesletRows rows = {diagonal, &calls, counts, 2, 2};
    BayesletNpmle npmle;
    BayesletOutcome outcome = {0};
    float weights[2];
    GIVES(WORKSPACE_TOO_SMALL, bayeslet_npmle_init(&npmle, 2, 2, scratch, FLOATS - 1));
    GIVES(WORKSPACE_TOO_SMALL, bayeslet_npmle_init(&npmle, SIZE_MAX, SIZE_MAX, scratch, FLOATS));
    GIVES(NULL_POINTER, bayeslet_npmle_init(&npmle, 2, 2, NULL, FLOATS));
    scratch[FLOATS] = 7;
    OK(bayeslet_npmle_init(&npmle, 2, 2, scratch, FLOATS));
    GIVES(NOT_STARTED, bayeslet_npmle_step_rows(&npmle, &rows, &outcome));
    GIVES(NOT_STARTED, bayeslet_npmle_weights(&npmle, weights, 2));
    OK(bayeslet_npmle_start_rows(&npmle, &rows, &settings));
    for (int step = 0; step < 100; step++) {
        OK(bayeslet_npmle_step_rows(&npmle, &rows, &outcome));
    }
    EXPECT(outcome.progress == BAYESLET_PROGRESS_CONVERGED && calls > 0);
    GIVES(LENGTH_MISMATCH, bayeslet_npmle_weights(&npmle, weights, 1));
    OK(bayeslet_npmle_weights(&npmle, weights, 2));
    NEAR(weights[1], 0.75f);
    rows.fill = NULL;
    GIVES(NULL_POINTER, bayeslet_npmle_start_rows(&npmle, &rows, &settings));

    static const float estimates[] = {0.5f, 1.5f};
    float errors[] = {0.01f, 0};
    BayesletMeasurements data = {estimates, errors, start, 2, {0, 2, 2}};
    GIVES(INVALID_STANDARD_ERROR, bayeslet_npmle_start(&npmle, &data, &settings));
    errors[1] = 0.01f;
    OK(bayeslet_npmle_start(&npmle, &data, &settings));
    for (int step = 0; step < 100; step++) {
        OK(bayeslet_npmle_step(&npmle, &data, &outcome));
    }
    OK(bayeslet_npmle_weights(&npmle, weights, 2));
    NEAR(weights[1], 0.1f);
    EXPECT(scratch[FLOATS] == 7);
    BayesletShrunk shrunk;
    OK(bayeslet_shrink(data.bins, weights, 2, 0.5f, 0.01f, 0.95f, &shrunk));
    NEAR(shrunk.upper - shrunk.mean, 0.0196f);
    GIVES(LENGTH_MISMATCH, bayeslet_shrink(data.bins, weights, 1, 0.5f, 0.01f, 0.95f, &shrunk));
    data.bins.count = 3;
    GIVES(WORKSPACE_TOO_SMALL, bayeslet_npmle_start(&npmle, &data, &(BayesletSettings){0}));
}

static void plain_readings(void) {
    BayesletPlain before, after;
    OK(bayeslet_plain_init(&before, LINEAR));
    for (size_t i = 0; i < sizeof potassium / sizeof *potassium; i++) {
        OK(bayeslet_plain_push(&before, VALUE(potassium[i])));
    }
    OK(bayeslet_plain_save(&before, page, sizeof page, &length));
    OK(bayeslet_plain_restore(&after, page, length));
    OK(bayeslet_plain_sigma(&after, &plain, 0.95f, &summary));
    NEAR(summary.median, 0.315569f);
    OK(bayeslet_plain_report(&after, &informed, 0.95f, &report));
    NEAR(report.next.upper, 5.119372f);
}

/* A square wave between 2047 and 2049, eight counts at each. */
static void counts_in_their_order(void) {
    int32_t counts[64];
    BayesletReadings readings;
    BayesletIntervals intervals;
    BayesletBlock block;
    BayesletWorth worth;
    BayesletAverage average;
    uint32_t best;
    for (int i = 0; i < 64; i++) {
        counts[i] = i / 8 % 2 ? 2049 : 2047;
    }
    OK(bayeslet_readings_init(&readings, LINEAR));
    OK(bayeslet_readings_push_block(&readings, counts, 64));
    GIVES(INVALID_ARGUMENT, bayeslet_block_init(&block, counts, 63));
    OK(bayeslet_block_init(&block, counts, 64));
    OK(bayeslet_readings_add(&readings, &block));
    OK(bayeslet_readings_average(&readings, 3, 0.95f, &average));
    EXPECT(average.readings == 8);
    NEAR(average.deviation, 1.414214f);
    OK(bayeslet_readings_best_average(&readings, &best));
    EXPECT(best >= 1 && best <= 64);
    OK(bayeslet_readings_worth(&readings, &worth));
    EXPECT(worth.correlated && worth.readings < 64);
    OK(bayeslet_readings_forget_order(&readings));
    OK(bayeslet_readings_worth(&readings, &worth));
    EXPECT(!worth.correlated && worth.readings == 128);
    OK(bayeslet_intervals_init(&intervals, LINEAR, 1));
    OK(bayeslet_intervals_push(&intervals, VALUE(2047)));
    OK(bayeslet_intervals_forget_order(&intervals));
    OK(bayeslet_intervals_send_with(&intervals, &sender, NULL, &(BayesletHealth){0}, &frame));
}

static void an_input_is_tested_and_watched(void) {
    BayesletSelfTest test;
    BayesletMonitor monitor;
    BayesletWatch watch;
    BayesletReadings readings;
    BayesletTestOutcome outcome;
    BayesletFault alarm = BAYESLET_FAULT_NONE;
    BayesletHealth health = {0};
    GIVES(INVALID_TEST, bayeslet_selftest_init(&test, &(BayesletCriteria){.limit = 8, .floor = 9}));
    OK(bayeslet_selftest_init(&test,
                              &(BayesletCriteria){.limit = 8, .step = 1, .high_rail = 4095}));
    OK(bayeslet_selftest_push(&test, VALUE(2048), &outcome));
    EXPECT(outcome.verdict == BAYESLET_VERDICT_UNDECIDED);
    OK(bayeslet_selftest_push_count(&test, 4095, &outcome));
    EXPECT(outcome.verdict == BAYESLET_VERDICT_FAIL && outcome.fault == BAYESLET_FAULT_RAILED);
    OK(bayeslet_health_note_outcome(&health, &test));
    const uint32_t railed = health.flags;

    OK(bayeslet_monitor_init(&monitor, 8, 1));
    OK(bayeslet_monitor_push(&monitor, VALUE(2048), &alarm));
    for (int i = 0; i < 30 && alarm == BAYESLET_FAULT_NONE; i++) {
        OK(bayeslet_monitor_push_count(&monitor, 2048, &alarm));
    }
    EXPECT(alarm == BAYESLET_FAULT_STUCK);
    OK(bayeslet_health_note_alarm(&health, &monitor));
    OK(bayeslet_watch_init(&watch, LINEAR, 0));
    OK(bayeslet_health_note_doubts(&health, &watch));
    EXPECT(railed == 1u << 9 && health.flags == (railed | 1u << 8));
    OK(bayeslet_selftest_readings(&test, &readings));
    OK(bayeslet_readings_send_with(&readings, &sender, NULL, &health, &frame));
}

static void small_steps(void) {
    enum { FLOATS = BAYESLET_NPMLE_FLOATS(2, 2) };
    static const float estimates[] = {0.5f, 1.5f, 1.5f, 1.5f},
                       errors[] = {0.01f, 0.01f, 0.01f, 0.01f};
    static const BayesletMeasurements data = {estimates, errors, NULL, 4, {0, 2, 2}};
    BayesletNpmle npmle;
    BayesletOutcome outcome = {0};
    float weights[2];
    OK(bayeslet_npmle_init(&npmle, 2, 2, scratch, FLOATS));
    OK(bayeslet_npmle_start_lazily(&npmle, &data, &(BayesletSettings){0}));
    for (int step = 0; step < 200; step++) {
        OK(bayeslet_npmle_step_within(&npmle, &data, 0, &outcome));
    }
    OK(bayeslet_npmle_weights(&npmle, weights, 2));
    NEAR(weights[1], 0.75f);
}

static void a_constant_population(void) {
    static const BayesletPart parts[] = {{1, 4, 0.3f}};
    static const BayesletPopulation population = {parts, 1, 0}, empty = {parts, 0, 0};
    BayesletShrunk unit;
    float probability;
    OK(bayeslet_population_shrink(&population, 5, 0.3f, 0.95f, &unit));
    NEAR(unit.mean, 4.5f);
    NEAR(unit.upper - unit.mean, 0.415771f);
    OK(bayeslet_population_probability_above(&population, 5, 0.3f, 4.5f, &probability));
    NEAR(probability, 0.5f);
    OK(bayeslet_population_false_sign_rate(&population, -4, 0.3f, &probability));
    NEAR(probability, 0.5f);
    GIVES(INVALID_POPULATION, bayeslet_population_shrink(&empty, 5, 0.3f, 0.95f, &unit));
}

static void a_stream_of_results(void) {
    enum { BINS = 5, FLOATS = BAYESLET_STREAM_FLOATS(BINS, 4) };
    BayesletStream stream, other;
    float workspace[FLOATS];
    BayesletNpmle npmle;
    BayesletOutcome outcome;
    BayesletFittedPopulation fitted;
    BayesletPopulation population;
    BayesletShrunk unit;
    OK(bayeslet_stream_init(&stream, (BayesletBins){9.5f, 10.5f, BINS}));
    for (int i = 0; i < 100; i++) {
        OK(bayeslet_stream_push(&stream, i % 2 ? 9.5f : 10.5f, 1));
    }
    GIVES(INVALID_STANDARD_ERROR, bayeslet_stream_push(&stream, 10, 0));
    OK(bayeslet_stream_init(&other, (BayesletBins){0, 1, BINS}));
    GIVES(OTHER_BINS, bayeslet_stream_merge(&stream, &other));
    OK(bayeslet_stream_save(&stream, page, sizeof page, &length));
    OK(bayeslet_stream_restore(&other, page, length));
    OK(bayeslet_stream_merge(&stream, &other));

    GIVES(WORKSPACE_TOO_SMALL,
          bayeslet_npmle_init_for_stream(&npmle, BINS, 4, workspace, FLOATS - 1));
    OK(bayeslet_npmle_init_for_stream(&npmle, BINS, 4, workspace, FLOATS));
    GIVES(NOT_STARTED, bayeslet_npmle_population(&npmle, &stream, &fitted));
    OK(bayeslet_npmle_start_stream(&npmle, &stream, &(BayesletSettings){0}));
    OK(bayeslet_npmle_step_stream(&npmle, &stream, UINT32_MAX, &outcome));
    EXPECT(outcome.progress == BAYESLET_PROGRESS_CONVERGED);
    OK(bayeslet_npmle_population(&npmle, &stream, &fitted));
    OK(bayeslet_fitted_population_save(&fitted, page, sizeof page, &length));
    OK(bayeslet_fitted_population_restore(&fitted, page, length));
    OK(bayeslet_fitted_population_use(&fitted, &population));
    /* One atom at 10, with the variance 1.3^2 / 200^0.4 + 0.2^2 / 12 + 7 x 1.203 / 200, and a wide
     * part. */
    OK(bayeslet_population_shrink(&population, 11, 1, 0.95f, &unit));
    EXPECT(unit.mean > 10.19f && unit.mean < 10.21f);
}

static void a_prior_arrives_as_a_frame(void) {
    /* The table of `exact_readings`, framed by an independent encoder. */
    static const uint8_t line[] = {
        0x00, 0x04, 0x01, 0x08, 0x2e, 0x01, 0x01, 0x01, 0x03, 0x40, 0xc0, 0x01, 0x01, 0x03, 0x3f,
        0x09, 0x01, 0x01, 0x02, 0xc1, 0x01, 0x03, 0x90, 0xc0, 0x01, 0x01, 0x02, 0xc0, 0x01, 0x01,
        0x02, 0xbf, 0x01, 0x01, 0x01, 0x01, 0x01, 0x01, 0x02, 0xbf, 0x01, 0x01, 0x02, 0xc0, 0x01,
        0x03, 0x90, 0xc0, 0x01, 0x01, 0x06, 0xc1, 0x6f, 0xbc, 0xf3, 0x63, 0x00};
    static BayesletReceiver receiver;
    static BayesletSigmaPrior table;
    OK(bayeslet_receiver_init(&receiver));
    for (size_t i = 0; i < sizeof line; i++) {
        BayesletRecord record;
        OK(bayeslet_receiver_push(&receiver, line[i], &record));
        if (record.bytes) {
            OK(bayeslet_sigma_prior_restore(&table, record.bytes, record.length));
        }
    }
    OK(bayeslet_sigma_prior_save(&table, page, BAYESLET_SIGMA_PRIOR_BYTES, &length));
    OK(bayeslet_sigma_prior_restore(&table, page, length));
    BayesletModel model = {0};
    GIVES(MISMATCH, bayeslet_sigma_prior_use(&table, BAYESLET_SCALE_LOG, &model.sigma));
    OK(bayeslet_sigma_prior_use(&table, LINEAR, &model.sigma));
    const BayesletReadings readings = summarise(potassium, 6);
    OK(bayeslet_readings_sigma(&readings, &model, 0.95f, &summary));
    NEAR(summary.median, 0.325989f);

    BayesletSender restored;
    OK(bayeslet_sender_save(&sender, page, BAYESLET_SENDER_BYTES, &length));
    OK(bayeslet_sender_restore(&restored, page, length));
    EXPECT(restored.device == 1042 && restored.sequence == sender.sequence);
}

static void refusals(void) {
    static BayesletReadings zeroed;
    BayesletReadings readings = summarise(potassium, 6);
    GIVES(NULL_POINTER, bayeslet_readings_init(NULL, LINEAR));
    GIVES(NULL_POINTER, bayeslet_readings_push(NULL, 1));
    GIVES(NULL_POINTER, bayeslet_readings_merge(&readings, NULL));
    GIVES(NULL_POINTER, bayeslet_readings_sigma(NULL, &plain, 0.95f, &summary));
    GIVES(NULL_POINTER, bayeslet_readings_sigma(&readings, NULL, 0.95f, &summary));
    GIVES(NULL_POINTER, bayeslet_readings_sigma(&readings, &plain, 0.95f, NULL));
    GIVES(NULL_POINTER, bayeslet_readings_draws(&readings, &plain, 1, NULL, 2));
    GIVES(NULL_POINTER, bayeslet_readings_save(&readings, NULL, sizeof page, &length));
    GIVES(NULL_POINTER, bayeslet_readings_restore(&readings, NULL, sizeof page));
    GIVES(NULL_POINTER, bayeslet_readings_send(&readings, NULL, NULL, &frame));
    GIVES(NOT_INITIALISED, bayeslet_readings_push(&zeroed, 1));
    GIVES(INVALID_ARGUMENT, bayeslet_readings_init(&readings, 2));
    GIVES(INVALID_ARGUMENT, bayeslet_readings_merge(&readings, &readings));
    GIVES(INVALID_ARGUMENT, bayeslet_readings_restore(&readings, page, (size_t)-1));
    GIVES(INVALID_ARGUMENT,
          bayeslet_readings_sigma(&readings, &(BayesletModel){.mu.family = 9}, 0.95f, &summary));
    GIVES(NOT_FINITE, bayeslet_readings_push(&readings, __builtin_nanf("")));
    GIVES(INVALID_LEVEL, bayeslet_readings_sigma(&readings, &plain, 95, &summary));
    BayesletWatch watch;
    GIVES(INVALID_STEP, bayeslet_watch_init(&watch, LINEAR, -0.1f));

    OK(bayeslet_readings_save(&readings, page, sizeof page, &length));
    GIVES(WRONG_KIND, bayeslet_watch_restore(&watch, page, length));
    GIVES(TRUNCATED, bayeslet_readings_restore(&readings, page, length - 1));
    page[length / 2] ^= 1;
    GIVES(CORRUPT, bayeslet_readings_restore(&readings, page, length));
    for (size_t capacity = 0; capacity < length; capacity++) {
        size_t written;
        page[capacity] = 0x5a;
        GIVES(BUFFER_TOO_SMALL, bayeslet_readings_save(&readings, page, capacity, &written));
        EXPECT(page[capacity] == 0x5a);
    }
    /* None of that has changed the state. */
    OK(bayeslet_readings_report(&readings, &plain, 0.95f, &report));
    EXPECT(report.count == 6);
    NEAR(report.sigma.median, 0.315569f);
}

int main(void) {
    /* Through pointers, so that the tests do not share one large stack frame. */
    static void (*volatile const tests[])(void) = {
        exact_readings,
        large_counts_keep_their_digits,
        rounded_and_censored_readings,
        an_explicit_grid,
        duplicates_of_specimens,
        runs_of_one_material,
        an_outlier_is_named,
        mixtures,
        plain_readings,
        counts_in_their_order,
        an_input_is_tested_and_watched,
        small_steps,
        a_constant_population,
        a_stream_of_results,
        a_prior_arrives_as_a_frame,
        refusals,
    };
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        tests[i]();
    }
    /* The host checks these. */
    static const int32_t statuses[] = {BAYESLET_STATUS_OK, BAYESLET_STATUS_NOT_FINITE,
                                       BAYESLET_STATUS_INVALID_RECORD, -1};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++) {
        print(bayeslet_message(statuses[i]));
        print("\n");
    }
    return failures;
}
