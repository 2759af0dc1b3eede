/* The benchmark through the C interface. Each image keeps the one function that OPERATION names,
 * and mirrors the Rust image of that name. Most ignore statuses, since a refusal leaves
 * a wrong answer. */

#include "bayeslet.h"
#include "board.h"
#include "effects.h"
#include "sweep.h"

enum { READINGS = 6, BINS = 70, ATOMS = 16, COUNTS = 256 };

static const float inputs_potassium[READINGS] = {4.0f, 3.9f, 4.0f, 4.0f, 4.7f, 4.2f};
static const float inputs_runs[5][5] = {
    {4.25f, 4.14f, 4.25f, 4.21f, 4.46f}, {3.91f, 3.87f, 3.88f, 3.86f, 3.83f},
    {4.11f, 4.16f, 4.12f, 4.19f, 4.12f}, {4.06f, 4.15f, 4.09f, 4.02f, 4.04f},
    {4.10f, 4.18f, 4.05f, 4.05f, 4.12f},
};
static const BayesletModel potassium_model = {BAYESLET_NORMAL(4.45f, 0.6f),
                                              BAYESLET_GAMMA(2.0f, 0.5f)};
static const BayesletModel default_model = {0};

static BayesletReadings readings;
static uint8_t page[BAYESLET_READINGS_BYTES];
/* White noise with an SD of 3. Like the Rust images' input, it does not count as RAM. */
static const int32_t *counts;
/* How many readings share the ticks. */
static uint32_t share = 1;

static float succeeded(BayesletStatus status) { return status == BAYESLET_STATUS_OK ? 1.0f : 0.0f; }

static void summarise(const float *values, size_t count) {
    bayeslet_readings_init(&readings, BAYESLET_SCALE_LINEAR);
    for (size_t i = 0; i < count; i++) {
        bayeslet_readings_push(&readings, values[i]);
    }
}

float empty(void) { return 0; }

float push(void) { return succeeded(bayeslet_readings_push(&readings, 4.2f)); }

float push_block(void) {
    share = COUNTS;
    return succeeded(bayeslet_readings_push_block(&readings, counts, COUNTS));
}

float selftest(void) {
    static const BayesletCriteria criteria = {.limit = 5.0f, .step = 1.0f, .high_rail = 4095.0f};
    BayesletSelfTest test;
    BayesletTestOutcome outcome = {.verdict = BAYESLET_VERDICT_UNDECIDED};
    bayeslet_selftest_init(&test, &criteria);
    for (share = 0; share < COUNTS && outcome.verdict == BAYESLET_VERDICT_UNDECIDED; share++) {
        bayeslet_selftest_push_count(&test, counts[share], &outcome);
    }
    return outcome.verdict == BAYESLET_VERDICT_PASS ? 1.0f : 0.0f;
}

float monitor(void) {
    BayesletMonitor watching;
    BayesletFault alarm = BAYESLET_FAULT_NONE;
    bayeslet_monitor_init(&watching, 5.0f, 1.0f);
    for (share = 0; share < COUNTS && alarm == BAYESLET_FAULT_NONE; share++) {
        bayeslet_monitor_push_count(&watching, counts[share], &alarm);
    }
    return share == COUNTS ? 1.0f : 0.0f;
}

float sigma(void) {
    BayesletSummary answer = {0};
    summarise(inputs_potassium, READINGS);
    bayeslet_readings_sigma(&readings, &potassium_model, 0.95f, &answer);
    return answer.mean;
}

float report(void) {
    BayesletReport answer = {0};
    summarise(inputs_potassium, READINGS);
    bayeslet_readings_report(&readings, &potassium_model, 0.95f, &answer);
    return answer.next.upper;
}

float rounded(void) {
    BayesletIntervals intervals;
    BayesletReport answer = {0};
    bayeslet_intervals_init(&intervals, BAYESLET_SCALE_LINEAR, 0.1f);
    for (size_t i = 0; i < READINGS; i++) {
        bayeslet_intervals_push(&intervals, (BayesletValue){inputs_potassium[i], 0});
    }
    bayeslet_intervals_report(&intervals, &default_model, 0.95f, &answer);
    return answer.sigma.median;
}

static BayesletStatus three_sds(const BayesletRuns *all, BayesletSummary *answer) {
    bayeslet_runs_sigma(all, &default_model, 0.95f, answer);
    bayeslet_runs_between_run(all, &default_model, 0.95f, answer);
    return bayeslet_runs_within_lab(all, &default_model, 0.95f, answer);
}

float runs(void) {
    BayesletRuns all;
    BayesletSummary answer = {0};
    bayeslet_runs_init(&all, BAYESLET_SCALE_LINEAR, 0);
    for (size_t run = 0; run < 5; run++) {
        summarise(inputs_runs[run], 5);
        bayeslet_runs_add(&all, &readings);
    }
    three_sds(&all, &answer);
    return answer.median;
}

float npmle(void) {
    static const BayesletMeasurements effects = {
        inputs_estimates, inputs_standard_errors, NULL, UNITS, {-2.05f, 4.95f, BINS}};
    static const BayesletSettings defaults = {0};
    static float workspace[BAYESLET_NPMLE_FLOATS(BINS, ATOMS)];
    BayesletNpmle solver;
    BayesletOutcome outcome = {0};
    bayeslet_npmle_init(&solver, BINS, ATOMS, workspace, sizeof workspace / sizeof(float));
    BayesletStatus status = bayeslet_npmle_start(&solver, &effects, &defaults);
    while (status == BAYESLET_STATUS_OK && outcome.progress == BAYESLET_PROGRESS_RUNNING) {
        status = bayeslet_npmle_step(&solver, &effects, &outcome);
    }
    return outcome.progress == BAYESLET_PROGRESS_CONVERGED ? outcome.log_likelihood : 0;
}

float npmle_stream(void) {
    static const BayesletSettings defaults = {0};
    static float workspace[BAYESLET_STREAM_FLOATS(BINS, ATOMS)];
    static BayesletStream stream;
    BayesletNpmle solver;
    BayesletOutcome outcome = {0};
    BayesletFittedPopulation fitted;
    BayesletPopulation population = {0};
    BayesletShrunk unit = {0};
    bayeslet_stream_init(&stream, (BayesletBins){-2.05f, 4.95f, BINS});
    for (size_t i = 0; i < UNITS; i++) {
        bayeslet_stream_push(&stream, inputs_estimates[i], inputs_standard_errors[i]);
    }
    bayeslet_npmle_init_for_stream(&solver, BINS, ATOMS, workspace,
                                   sizeof workspace / sizeof(float));
    bayeslet_npmle_start_stream(&solver, &stream, &defaults);
    bayeslet_npmle_step_stream(&solver, &stream, UINT32_MAX, &outcome);
    bayeslet_npmle_population(&solver, &stream, &fitted);
    bayeslet_fitted_population_use(&fitted, &population);
    bayeslet_population_shrink(&population, 1.5f, 1.0f, 0.95f, &unit);
    return outcome.progress == BAYESLET_PROGRESS_CONVERGED ? unit.mean : 0;
}

float population(void) {
    static const BayesletPart parts[] = {
        {0.6f, 0.0f, 0.3f}, {0.25f, 2.0f, 0.3f}, {0.15f, 3.2f, 0.3f}};
    static const BayesletPopulation known = {parts, 3, 0.6f};
    BayesletShrunk unit = {0};
    bayeslet_population_shrink(&known, 1.5f, 1.0f, 0.95f, &unit);
    return unit.mean;
}

float save(void) {
    size_t length;
    return succeeded(bayeslet_readings_save(&readings, page, sizeof page, &length));
}

float restore(void) { return succeeded(bayeslet_readings_restore(&readings, page, sizeof page)); }

float frame(void) {
    static const BayesletReport answer = {.level = 0.95f,
                                          .sigma = {0.36f, 0.2f, 0.84f, 0, false},
                                          .mu = {4.15f, 3.83f, 4.51f, 0, false},
                                          .has_mu = true};
    BayesletSender sender = {1042, 1, 0};
    BayesletFrame bytes;
    return succeeded(bayeslet_readings_send(&readings, &sender, &answer, &bytes));
}

/* The sweeps. Each answers with the share of its cases that were not refused. */

static uint32_t longest;
static BayesletIntervals swept_intervals;
static BayesletRuns swept_runs;

static float worst(void (*make)(Case *), BayesletStatus (*question)(void)) {
    float answered = 0;
    for (uint32_t index = 0; index < CASES; index++) {
        Case input = case_new(index);
        make(&input);
        const uint32_t start = board_ticks();
        answered += succeeded(question());
        const uint32_t ticks = board_ticks() - start;
        longest = ticks > longest ? ticks : longest;
    }
    return answered / CASES;
}

static void make_readings(Case *input) { case_group(input, input->count, 0, &readings); }

static void make_rounded(Case *input) { case_rounded(input, &swept_intervals); }

static void make_runs(Case *input) { case_runs(input, &swept_runs); }

static BayesletStatus ask_sigma(void) {
    BayesletSummary answer;
    return bayeslet_readings_sigma(&readings, &default_model, 0.95f, &answer);
}

static BayesletStatus ask_report(void) {
    BayesletReport answer;
    return bayeslet_readings_report(&readings, &default_model, 0.95f, &answer);
}

static BayesletStatus ask_rounded(void) {
    BayesletReport answer;
    return bayeslet_intervals_report(&swept_intervals, &default_model, 0.95f, &answer);
}

static BayesletStatus ask_runs(void) {
    BayesletSummary answer;
    return three_sds(&swept_runs, &answer);
}

float sweep_sigma(void) { return worst(make_readings, ask_sigma); }

float sweep_report(void) { return worst(make_readings, ask_report); }

float sweep_rounded(void) { return worst(make_rounded, ask_rounded); }

float sweep_runs(void) { return worst(make_runs, ask_runs); }

int main(void) {
    /* The compiler settles these, so no image links another's set-up. */
    float (*const operation)(void) = OPERATION;
    if (operation == push || operation == save || operation == restore || operation == frame) {
        summarise(inputs_potassium, READINGS);
    }
    if (operation == restore) {
        save();
    }
    int32_t noise[COUNTS];
    if (operation == push_block || operation == selftest || operation == monitor) {
        Case input = case_new(0);
        input.sigma = 3.0f;
        for (size_t i = 0; i < COUNTS; i++) {
            noise[i] = (int32_t)case_reading(&input, 0);
        }
        counts = noise;
    }
    if (operation == push_block) {
        summarise(NULL, 0);
        push_block();
    }

    static const uint32_t paint = 0xa5c396f1;
    float (*volatile const hidden)(void) = operation;
    volatile uint32_t *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    volatile uint32_t *word = top;
    while (word > stack_end) {
        *--word = paint;
    }
    const uint32_t start = board_ticks();
    const float answer = hidden();
    const uint32_t ticks = board_ticks() - start;
    while (word < top && *word == paint) {
        word++;
    }

    const struct {
        uint32_t ticks, ram_bytes;
        float answer;
        uint32_t share;
    } cost = {longest > 0 ? longest : ticks, (uint32_t)(top - word) * sizeof *word, answer, share};
    board_write(&cost, sizeof cost);
    counts = NULL;
    return 0;
}
