// The C interface to bayeslet-core. cbindgen writes this file from core/ffi/src; do not edit it.
//
// - The caller owns all memory. Nothing allocates or keeps global state, so calls on different
//   objects may interleave freely.
// - A call returns BAYESLET_STATUS_OK or the cause of its refusal. After a refusal its states are
//   as they were, and its outputs hold nothing of use.
// - A null pointer is refused, unless its description allows one. Any other pointer must be valid
//   for the length that goes with it, and an output must not overlap another argument.
// - A struct whose only member is `opaque` is a state. Give it to its `_init` or `_restore`
//   function first; one that is still all zeros is refused.

#ifndef BAYESLET_H
#define BAYESLET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The release that this header belongs to. The number is 10000 major + 100 minor + patch.
#define BAYESLET_VERSION "0.1.0"
#define BAYESLET_VERSION_NUMBER 100

// Initialisers of a BayesletPrior. One that is all zeros is the default prior.
#define BAYESLET_NORMAL(mean, sd) {BAYESLET_FAMILY_NORMAL, (mean), (sd), 0, NULL, 0}
#define BAYESLET_GAMMA(shape, scale) {BAYESLET_FAMILY_GAMMA, (shape), (scale), 0, NULL, 0}
#define BAYESLET_LOGNORMAL(median, log_sd) {BAYESLET_FAMILY_LOGNORMAL, (median), (log_sd), 0, NULL, 0}
#define BAYESLET_HALF_NORMAL(scale) {BAYESLET_FAMILY_HALF_NORMAL, (scale), 0, 0, NULL, 0}
#define BAYESLET_TABLE(first, step, ln_density, length) \
  {BAYESLET_FAMILY_TABLE, (first), (step), 0, (ln_density), (length)}

// The floats that mix-SQP needs for so many bins, of which `atoms` can be in play at once.
#define BAYESLET_NPMLE_FLOATS(bins, atoms) \
  (BAYESLET_FLOATS_PER_BIN * (bins) + (BAYESLET_FLOATS_PER_ATOM + BAYESLET_FLOATS_PER_PAIR * (atoms)) * (atoms))
// The fewer that it needs for a BayesletStream.
#define BAYESLET_STREAM_FLOATS(bins, atoms) \
  (BAYESLET_STREAM_FLOATS_PER_BIN * (bins) + BAYESLET_NPMLE_FLOATS(0, atoms))

// Flat for mu and 1 / sigma for sigma, which give the textbook intervals.
#define BAYESLET_FAMILY_DEFAULT 0

// Normal: the mean and the SD.
#define BAYESLET_FAMILY_NORMAL 1

// Gamma: the shape and the scale.
#define BAYESLET_FAMILY_GAMMA 2

// Lognormal: the median and the SD of the natural logarithm.
#define BAYESLET_FAMILY_LOGNORMAL 3

// Half-normal: the scale.
#define BAYESLET_FAMILY_HALF_NORMAL 4

// A table of the log density of ln x: ln x at the first value, and the step in ln x.
#define BAYESLET_FAMILY_TABLE 5

// A limit on sigma, on the model's scale.
#define BAYESLET_LIMIT_SD 0

// A limit on the CV, in percent.
#define BAYESLET_LIMIT_CV 1

// A term of BAYESLET_NPMLE_FLOATS.
#define BAYESLET_FLOATS_PER_BIN 14

// A term of BAYESLET_STREAM_FLOATS.
#define BAYESLET_STREAM_FLOATS_PER_BIN 6

// A term of BAYESLET_NPMLE_FLOATS.
#define BAYESLET_FLOATS_PER_ATOM 5

// A term of BAYESLET_NPMLE_FLOATS.
#define BAYESLET_FLOATS_PER_PAIR 2

// Room for the record of any BayesletReadings.
#define BAYESLET_READINGS_BYTES 448

// Room for the record of any BayesletPlain.
#define BAYESLET_PLAIN_BYTES 48

// Room for the record of any BayesletIntervals.
#define BAYESLET_INTERVALS_BYTES 944

// Room for the record of any BayesletSpecimens.
#define BAYESLET_SPECIMENS_BYTES 320

// Room for the record of any BayesletRuns.
#define BAYESLET_RUNS_BYTES 352

// Room for the record of any BayesletWatch.
#define BAYESLET_WATCH_BYTES 768

// Room for the record of any BayesletSender.
#define BAYESLET_SENDER_BYTES 24

// Room for the record of any BayesletSigmaPrior.
#define BAYESLET_SIGMA_PRIOR_BYTES 288

// Room for the record of any BayesletFittedPopulation.
#define BAYESLET_POPULATION_BYTES 400

// Room for the record of any BayesletStream.
#define BAYESLET_STREAM_BYTES 2104

// Room for any frame that a device sends.
#define BAYESLET_FRAME_BYTES 112

// Success, or why a call was refused. `bayeslet_message` puts it in words.
enum BayesletStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Success.
  BAYESLET_STATUS_OK = 0,
  // A pointer is null.
  BAYESLET_STATUS_NULL_POINTER = 1,
  // A state has not been through its `_init` or `_restore` function.
  BAYESLET_STATUS_NOT_INITIALISED = 2,
  // A constant is unknown, an array is impossible, or a state is merged with itself.
  BAYESLET_STATUS_INVALID_ARGUMENT = 3,
  // A value is NaN or infinite.
  BAYESLET_STATUS_NOT_FINITE = 16,
  // A value is zero or negative, on the log scale.
  BAYESLET_STATUS_NOT_POSITIVE = 17,
  // A difference or an answer is too large or too small for f32.
  BAYESLET_STATUS_OUT_OF_RANGE = 18,
  // The count has reached UINT32_MAX.
  BAYESLET_STATUS_COUNT_FULL = 19,
  // There is no room for another censoring limit or run size.
  BAYESLET_STATUS_NO_ROOM = 20,
  // The summaries differ in scale or in display step.
  BAYESLET_STATUS_MISMATCH = 21,
  // The display step is not a positive number.
  BAYESLET_STATUS_INVALID_STEP = 22,
  // The prior's parameters are impossible.
  BAYESLET_STATUS_INVALID_PRIOR = 23,
  // This kind of data does not take this prior on mu.
  BAYESLET_STATUS_UNSUPPORTED_PRIOR = 24,
  // The explicit grid is impossible.
  BAYESLET_STATUS_INVALID_GRID = 25,
  // A probability is not between 0 and 0.9999.
  BAYESLET_STATUS_INVALID_LEVEL = 26,
  // The limit is not a positive number.
  BAYESLET_STATUS_INVALID_LIMIT = 27,
  // The readings are too few to bound sigma.
  BAYESLET_STATUS_TOO_FEW_READINGS = 28,
  // There are fewer than two runs.
  BAYESLET_STATUS_TOO_FEW_RUNS = 29,
  // The readings are identical, and no display step was given.
  BAYESLET_STATUS_IDENTICAL_READINGS = 30,
  // Too few readings are uncensored to bound the answer.
  BAYESLET_STATUS_ALL_CENSORED = 31,
  // The step is so coarse that pooled readings have lost what sigma depends on.
  BAYESLET_STATUS_STEP_TOO_COARSE = 32,
  // The log density is too large for f32 to resolve the posterior.
  BAYESLET_STATUS_BEYOND_F32 = 33,
  // The question is about mu, and each specimen has its own.
  BAYESLET_STATUS_NO_COMMON_MEAN = 34,
  // The question is about mu or future readings of runs, which need the within-lab posterior.
  BAYESLET_STATUS_NEEDS_WITHIN_LAB = 35,
  // The question is about the CV, and mu may be zero or less.
  BAYESLET_STATUS_NO_CV = 36,
  // A specimen or a run has a censored reading.
  BAYESLET_STATUS_CENSORED_IN_GROUP = 37,
  // A self-test's floor, rails or greatest number of readings are impossible.
  BAYESLET_STATUS_INVALID_TEST = 38,
  // The bins' edges are not finite and increasing, or their number is not 1 to 65,535.
  BAYESLET_STATUS_INVALID_BINS = 64,
  // There are no units.
  BAYESLET_STATUS_NO_UNITS = 65,
  // Slices that belong together differ in length.
  BAYESLET_STATUS_LENGTH_MISMATCH = 66,
  // A unit's estimate is not finite.
  BAYESLET_STATUS_INVALID_ESTIMATE = 67,
  // A unit's standard error is not positive and finite.
  BAYESLET_STATUS_INVALID_STANDARD_ERROR = 68,
  // A unit's standard error is beyond 1e15 times the bin width, either way, or its estimate is
  // as many standard errors from the bins.
  BAYESLET_STATUS_OUT_OF_SCALE = 69,
  // One of a unit's likelihoods is negative or not finite, or their log scale is beyond 1e30.
  BAYESLET_STATUS_INVALID_LIKELIHOOD = 70,
  // All of a unit's likelihoods are zero.
  BAYESLET_STATUS_ZERO_ROW = 71,
  // A unit's weight is negative or not finite.
  BAYESLET_STATUS_INVALID_WEIGHT = 72,
  // The units' weights are all zero, or their sum overflows.
  BAYESLET_STATUS_INVALID_WEIGHT_SUM = 73,
  // A population's weights or SDs are negative or not finite, or its weights are all zero.
  BAYESLET_STATUS_INVALID_POPULATION = 74,
  // The level of an interval is not between 0 and 1.
  BAYESLET_STATUS_INVALID_SHRINK_LEVEL = 75,
  // The tolerance is negative or not finite, or no iterations are allowed.
  BAYESLET_STATUS_INVALID_SETTINGS = 76,
  // The solver's memory is too small for the bins.
  BAYESLET_STATUS_WORKSPACE_TOO_SMALL = 77,
  // The solver has not been started on data of this shape.
  BAYESLET_STATUS_NOT_STARTED = 78,
  // The streams are on different bins.
  BAYESLET_STATUS_OTHER_BINS = 79,
  // A stream would hold more than 16,777,216 units.
  BAYESLET_STATUS_STREAM_FULL = 80,
  // The buffer is too small for the record.
  BAYESLET_STATUS_BUFFER_TOO_SMALL = 96,
  // The bytes end before the record does.
  BAYESLET_STATUS_TRUNCATED = 97,
  // The checksum is wrong, or the bytes are no record at all, such as erased flash.
  BAYESLET_STATUS_CORRUPT = 98,
  // The record is whole, and of a later version of the format.
  BAYESLET_STATUS_LATER_VERSION = 99,
  // The record is whole, and holds another kind of value.
  BAYESLET_STATUS_WRONG_KIND = 100,
  // The values are impossible, or more than this type has room for.
  BAYESLET_STATUS_INVALID_RECORD = 101,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BayesletStatus BayesletStatus;
#else
typedef int32_t BayesletStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The answer to "does it meet the limit?".
enum BayesletVerdict
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  BAYESLET_VERDICT_UNDECIDED,
  BAYESLET_VERDICT_PASS,
  BAYESLET_VERDICT_FAIL,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BayesletVerdict BayesletVerdict;
#else
typedef uint32_t BayesletVerdict;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What is wrong with an input.
enum BayesletFault
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  BAYESLET_FAULT_NONE,
  // Its SD is over the limit.
  BAYESLET_FAULT_NOISY,
  // Its SD is under the floor.
  BAYESLET_FAULT_QUIET,
  // It has repeated one value for longer than its noise allows.
  BAYESLET_FAULT_STUCK,
  // A reading is at a rail, or beyond it.
  BAYESLET_FAULT_RAILED,
  // The greatest number of readings did not show that it meets the limits.
  BAYESLET_FAULT_UNPROVEN,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BayesletFault BayesletFault;
#else
typedef uint32_t BayesletFault;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where the solver stands.
enum BayesletProgress
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It needs more steps.
  BAYESLET_PROGRESS_RUNNING,
  // The KKT gap over all bins is within the tolerance.
  BAYESLET_PROGRESS_CONVERGED,
  // The iterations ran out.
  BAYESLET_PROGRESS_ITERATION_LIMIT,
  // More bins need weight than `atoms` allows.
  BAYESLET_PROGRESS_WORKING_SET_FULL,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BayesletProgress BayesletProgress;
#else
typedef uint32_t BayesletProgress;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A test of an input's noise that may be asked after every reading. The first verdict stands.
typedef struct {
  size_t opaque[136];
} BayesletSelfTest;

// What a self-test demands. All but the limit may be left at zero.
typedef struct {
  // The greatest SD of one reading, before rounding.
  float limit;
  // The least SD.
  float floor;
  // The step that readings are rounded to: 1 for a converter's counts.
  float step;
  // Unless they are equal, a reading at or beyond either rail fails.
  float low_rail;
  float high_rail;
  // A wrong pass and a wrong fail each have a probability of at most 1 - level. Zero is 0.95.
  float level;
  // With no verdict after so many readings, the test fails. Zero is 100,000, which is the most.
  uint32_t most_readings;
} BayesletCriteria;

// The exact sum of two floats, such as a nominal value and a small deviation from it.
typedef struct {
  // In a result, the nearest float.
  float coarse;
  // The rest; 0 for a plain float.
  float fine;
} BayesletValue;

// Where a self-test stands. While the verdict is undecided, it needs another reading.
typedef struct {
  BayesletVerdict verdict;
  // Why it failed.
  BayesletFault fault;
} BayesletTestOutcome;

// The running summary of repeat readings of one quantity, pushed in the order that they were taken.
// From 20 readings on, its posterior allows for noise that is filtered, wanders or has heavy tails.
typedef struct {
  size_t opaque[110];
} BayesletReadings;

// Raises an alarm when the noise of a steady input rises over a limit, or the input sticks.
typedef struct {
  size_t opaque[24];
} BayesletMonitor;

// The verdict and the flags that a frame carries. Start from all zeros, and note what you have.
typedef struct {
  // 0 for none, or else 1 + a BayesletVerdict.
  uint32_t verdict;
  // One bit for each doubt and fault, as the wire format gives them.
  uint32_t flags;
} BayesletHealth;

// Watches readings in their order, for outliers, drift and a coarse display.
typedef struct {
  size_t opaque[196];
} BayesletWatch;

// One of the BAYESLET_SCALE constants.
typedef uint32_t BayesletScale;

// The classical figures, on the model's scale.
typedef struct {
  uint32_t count;
  BayesletValue mean;
  // With divisor n - 1.
  float sd;
  bool has_mean;
  bool has_sd;
} BayesletStatistics;

// A prior for mu or sigma. BAYESLET_NORMAL and the macros beside it fill one in.
typedef struct {
  // One of the BAYESLET_FAMILY constants, which name the two parameters.
  uint32_t family;
  float first;
  float second;
  // Added to a normal's mean, if that has more digits than a float.
  float first_fine;
  // A table's values.
  const float *ln_density;
  size_t length;
} BayesletPrior;

// The priors. All zeros is the default model, which needs no set-up and two readings.
typedef struct {
  // BayesletIntervals take any family; readings and runs the default or a normal.
  BayesletPrior mu;
  BayesletPrior sigma;
} BayesletModel;

// A posterior's median, central interval and mean.
typedef struct {
  float median;
  float lower;
  float upper;
  float mean;
  // A posterior from very few readings has no mean.
  bool has_mean;
} BayesletSummary;

// What a device says of itself.
typedef struct {
  // How many readings there are.
  uint32_t count;
  // The probability in each interval.
  float level;
  // The SD of one reading, on the model's scale.
  BayesletSummary sigma;
  // The mean, on the model's scale.
  BayesletSummary mu;
  // The next reading before rounding, in the readings' unit.
  BayesletSummary next;
  // Specimens have no common mean, and so no next reading.
  bool has_mu;
  bool has_next;
} BayesletReport;

// Mu and the next reading, less an origin. On the log scale these are differences of logarithms.
typedef struct {
  // A value near the readings, in their unit.
  BayesletValue origin;
  BayesletSummary mu;
  BayesletSummary next;
} BayesletOffsets;

// A claim about precision.
typedef struct {
  // One of the BAYESLET_LIMIT constants.
  uint32_t kind;
  // The greatest acceptable value.
  float bound;
} BayesletLimit;

// A verdict, and what it rests on.
typedef struct {
  BayesletVerdict verdict;
  // The probability that the limit is met.
  float probability;
  // How many more readings give an even chance of a verdict; 0 if there is one, or over a million.
  uint32_t more_readings;
} BayesletAssessment;

// A range of readings.
typedef struct {
  BayesletValue low;
  BayesletValue high;
} BayesletRange;

// One possible device, and a reading that it might give.
typedef struct {
  BayesletValue mu;
  float sigma;
  BayesletValue reading;
} BayesletDraw;

// Which priors the readings contradict.
typedef struct {
  bool mu;
  bool sigma;
} BayesletConflict;

// Who sends, and how many frames have gone. Save it beside the running summary.
typedef struct {
  // The device's ID.
  uint32_t device;
  // Names one running summary, from when it was empty: a boot count, say.
  uint32_t series;
  // The number of the next frame; 0 at first.
  uint32_t sequence;
} BayesletSender;

// Bytes to put on the line as they are.
typedef struct {
  uint8_t bytes[BAYESLET_FRAME_BYTES];
  size_t length;
} BayesletFrame;

// All that BayesletReadings keep of up to 256 successive counts, in integers.
typedef struct {
  uint64_t opaque[18];
} BayesletBlock;

// What a series is worth, in independent normal readings.
typedef struct {
  // So many would give as good a mean.
  float readings;
  // Those of an equally good SD.
  float degrees_of_freedom;
  // Neighbouring readings are clearly alike, as behind a filter.
  bool correlated;
} BayesletWorth;

// The scatter between the successive means of some number of readings.
typedef struct {
  // How many readings each mean is of.
  uint32_t readings;
  // The non-overlapping Allan deviation.
  float deviation;
  // Its posterior.
  BayesletSummary allan;
} BayesletAverage;

// The count, mean and scatter of repeat readings. Its posterior is the textbook's, which holds only
// for independent normal readings; otherwise use BayesletReadings.
typedef struct {
  size_t opaque[10];
} BayesletPlain;

// The running summary of readings that may be rounded or censored, at up to 32 distinct limits.
typedef struct {
  size_t opaque[228];
} BayesletIntervals;

// Reasons to doubt that the readings are independent draws from one normal.
typedef struct {
  // A reading lies too far from the others. It is not dropped.
  bool has_outlier;
  // The readings follow a trend, or wander for as long as they were watched.
  bool drift;
  // No step was given, and the readings take only a few values.
  bool coarse_resolution;
  BayesletValue outlier;
  // With a coarse resolution, about how far apart those values are.
  float spacing;
  // Neighbours are alike, as behind a filter. The posterior allows for that.
  bool correlated;
  // All the readings are the same, as those of a dead input would be.
  bool constant;
} BayesletDoubts;

// Equally spaced points from `low` to `high`, both included.
typedef struct {
  BayesletValue low;
  BayesletValue high;
  uint16_t points;
} BayesletAxis;

// A grid, and room for the probability of each point.
typedef struct {
  BayesletAxis mu;
  BayesletAxis sigma;
  // Filled with one row for each sigma and one column for each mu.
  float *table;
  size_t length;
} BayesletGrid;

// A report from an explicit grid, and what is wrong with that grid.
typedef struct {
  BayesletReport report;
  // The grid cuts the posterior off.
  bool edge;
  // The grid is too coarse to resolve the posterior.
  bool coarse;
} BayesletGridReport;

// The running summary of specimens that each have their own mean and all share sigma.
typedef struct {
  size_t opaque[90];
} BayesletSpecimens;

// The running summary of any number of runs, of up to 8 different sizes. Its sigma is the
// repeatability.
typedef struct {
  size_t opaque[88];
} BayesletRuns;

// Mix-SQP: finds the weights on bins that make the data most likely.
typedef struct {
  size_t opaque[44];
} BayesletNpmle;

// Equal bins between two outer edges.
typedef struct {
  float low;
  float high;
  size_t count;
} BayesletBins;

// Estimates with normal errors of known size, and the bins of their population.
typedef struct {
  const float *estimates;
  const float *standard_errors;
  // How many times each unit counts; null for once.
  const float *weights;
  // The length of each of those arrays.
  size_t units;
  BayesletBins bins;
} BayesletMeasurements;

// When the solver stops, and where it starts. All zeros gives the defaults.
typedef struct {
  // The KKT gap that counts as converged; 0 for 1e-5.
  float tolerance;
  // The most passes over the data; 0 for 200.
  uint32_t max_iterations;
  // A weight for each bin to start from, outside the workspace; null for none.
  const float *start;
} BayesletSettings;

// How good the solver's weights are. The figures come with the last step.
typedef struct {
  BayesletProgress progress;
  float log_likelihood;
  // Over all bins. No weights can raise the log-likelihood by more than this for each unit.
  float kkt_gap;
  uint32_t iterations;
} BayesletOutcome;

// Any likelihoods, which the solver asks for one row at a time.
typedef struct {
  // Writes the `columns` likelihoods of `unit`, divided by any factor, and returns that factor's
  // natural logarithm. It must give the same answer each time, and leave the solver alone.
  float (*fill)(void *context, size_t unit, float *row);
  // Passed to `fill`; it may be null.
  void *context;
  // How many times each unit counts; null for once.
  const float *weights;
  size_t units;
  size_t columns;
} BayesletRows;

// The posterior of a unit's true value.
typedef struct {
  float mean;
  float sd;
  float lower;
  float upper;
} BayesletShrunk;

// One normal distribution of a population.
typedef struct {
  // Its share of the population, times any common factor.
  float weight;
  float center;
  // 0 makes it an atom, such as that of exact nulls.
  float sd;
} BayesletPart;

// The true values behind results with normal errors, as a mixture of normals. It can be a constant.
typedef struct {
  const BayesletPart *parts;
  size_t count;
  // Parts within about this distance of zero may really be exact nulls, and signs allow for that.
  float near_zero;
} BayesletPopulation;

// A population that owns its parts: what a fit gives, and what arrives in a frame.
typedef struct {
  size_t opaque[100];
} BayesletFittedPopulation;

// The running summary of up to 16,777,216 estimates with standard errors.
typedef struct {
  size_t opaque[526];
} BayesletStream;

// Picks frames out of the bytes that arrive on a line.
typedef struct {
  size_t opaque[104];
} BayesletReceiver;

// The record in a frame, for a `_restore` function, which tells a record from noise.
typedef struct {
  // Null until a frame ends. It points into the receiver, and lasts until the next byte.
  const uint8_t *bytes;
  size_t length;
} BayesletRecord;

// A prior table for sigma, as a fleet sends it.
typedef struct {
  size_t opaque[72];
} BayesletSigmaPrior;

// The readings are normal.
#define BAYESLET_SCALE_LINEAR 0

// The readings are lognormal; mu and sigma are those of the natural logarithm.
#define BAYESLET_SCALE_LOG 1

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A status in plain words, as a constant string.
const char *bayeslet_message(int32_t status);

// Starts a test.
BayesletStatus bayeslet_selftest_init(BayesletSelfTest *test, const BayesletCriteria *criteria);

// Takes the next reading.
BayesletStatus bayeslet_selftest_push(BayesletSelfTest *test,
                                      BayesletValue reading,
                                      BayesletTestOutcome *outcome);

// Takes the next reading as an integer count.
BayesletStatus bayeslet_selftest_push_count(BayesletSelfTest *test,
                                            int32_t count,
                                            BayesletTestOutcome *outcome);

// Gives the readings that the test has used.
BayesletStatus bayeslet_selftest_readings(const BayesletSelfTest *test, BayesletReadings *readings);

// Starts a monitor. `step` is what readings are rounded to, or 0 if they are not.
BayesletStatus bayeslet_monitor_init(BayesletMonitor *monitor, float limit, float step);

// Takes the next reading, and gives the alarm that stands. It ends when the input has recovered.
BayesletStatus bayeslet_monitor_push(BayesletMonitor *monitor,
                                     BayesletValue reading,
                                     BayesletFault *alarm);

// Takes the next reading as an integer count.
BayesletStatus bayeslet_monitor_push_count(BayesletMonitor *monitor,
                                           int32_t count,
                                           BayesletFault *alarm);

// Notes where a self-test stands.
BayesletStatus bayeslet_health_note_outcome(BayesletHealth *health, const BayesletSelfTest *test);

// Notes a monitor's alarm, if one stands. It overrules an earlier pass.
BayesletStatus bayeslet_health_note_alarm(BayesletHealth *health, const BayesletMonitor *monitor);

// Notes a watch's doubts.
BayesletStatus bayeslet_health_note_doubts(BayesletHealth *health, const BayesletWatch *watch);

// Starts with no readings.
BayesletStatus bayeslet_readings_init(BayesletReadings *readings, BayesletScale scale);

// Adds a reading.
BayesletStatus bayeslet_readings_push(BayesletReadings *readings, float reading);

// Adds a reading that is an integer count, with none of its digits lost.
BayesletStatus bayeslet_readings_push_count(BayesletReadings *readings, int32_t count);

// Adds a reading that has more digits than a float.
BayesletStatus bayeslet_readings_push_value(BayesletReadings *readings, BayesletValue reading);

// Adds all that another summary holds.
BayesletStatus bayeslet_readings_merge(BayesletReadings *readings, const BayesletReadings *other);

// The count, the sample mean and the sample SD.
BayesletStatus bayeslet_readings_statistics(const BayesletReadings *readings,
                                            BayesletStatistics *statistics);

// The posterior of sigma, with a central interval that holds `level` of it, such as 0.95.
BayesletStatus bayeslet_readings_sigma(const BayesletReadings *readings,
                                       const BayesletModel *model,
                                       float level,
                                       BayesletSummary *sigma);

// Sigma, mu and the next reading.
BayesletStatus bayeslet_readings_report(const BayesletReadings *readings,
                                        const BayesletModel *model,
                                        float level,
                                        BayesletReport *report);

// Mu and the next reading as offsets, for readings whose scatter is lost in a float.
BayesletStatus bayeslet_readings_offsets(const BayesletReadings *readings,
                                         const BayesletModel *model,
                                         float level,
                                         BayesletOffsets *offsets);

// The coefficient of variation, in percent.
BayesletStatus bayeslet_readings_cv(const BayesletReadings *readings,
                                    const BayesletModel *model,
                                    float level,
                                    BayesletSummary *cv);

// Whether the limit is met, with probability `level` or more.
BayesletStatus bayeslet_readings_assess(const BayesletReadings *readings,
                                        const BayesletModel *model,
                                        BayesletLimit limit,
                                        float level,
                                        BayesletAssessment *assessment);

// The range that holds `share` of all future readings with `probability`.
BayesletStatus bayeslet_readings_tolerance(const BayesletReadings *readings,
                                           const BayesletModel *model,
                                           float share,
                                           float probability,
                                           BayesletRange *range);

// Fills `draws` from the posterior. Equal seeds give equal draws.
BayesletStatus bayeslet_readings_draws(const BayesletReadings *readings,
                                       const BayesletModel *model,
                                       uint32_t seed,
                                       BayesletDraw *draws,
                                       size_t count);

// Which priors the readings contradict.
BayesletStatus bayeslet_readings_conflict(const BayesletReadings *readings,
                                          const BayesletModel *model,
                                          BayesletConflict *conflict);

// Writes the state as a record, and gives its length. BAYESLET_READINGS_BYTES always suffice.
BayesletStatus bayeslet_readings_save(const BayesletReadings *readings,
                                      uint8_t *buffer,
                                      size_t capacity,
                                      size_t *length);

// Reads the record at the start of `bytes`. What follows it is ignored.
BayesletStatus bayeslet_readings_restore(BayesletReadings *readings,
                                         const uint8_t *bytes,
                                         size_t length);

// Sends the summary as a frame, with the sigma and mu of `report`, which may be null.
BayesletStatus bayeslet_readings_send(const BayesletReadings *readings,
                                      BayesletSender *sender,
                                      const BayesletReport *report,
                                      BayesletFrame *frame);

// The same, with the device's verdict and flags.
BayesletStatus bayeslet_readings_send_with(const BayesletReadings *readings,
                                           BayesletSender *sender,
                                           const BayesletReport *report,
                                           const BayesletHealth *health,
                                           BayesletFrame *frame);

// Adds integer counts, in a fraction of the time that pushing each would take.
BayesletStatus bayeslet_readings_push_block(BayesletReadings *readings,
                                            const int32_t *counts,
                                            size_t length);

// Sums 1, 2, 4 and so on to 256 counts with no floating point, so that an interrupt can call it.
BayesletStatus bayeslet_block_init(BayesletBlock *block, const int32_t *counts, size_t length);

// Adds the counts of a block.
BayesletStatus bayeslet_readings_add(BayesletReadings *readings, const BayesletBlock *block);

// How many independent normal readings these are worth. Every posterior allows for it by itself.
BayesletStatus bayeslet_readings_worth(const BayesletReadings *readings, BayesletWorth *worth);

// Lets the readings so far count as independent and normal, as if their order were unknown.
BayesletStatus bayeslet_readings_forget_order(BayesletReadings *readings);

// The Allan deviation of means of 2^`octave` readings. There must be two such means.
BayesletStatus bayeslet_readings_average(const BayesletReadings *readings,
                                         uint32_t octave,
                                         float level,
                                         BayesletAverage *average);

// The number of readings beyond which averaging is not shown to help.
BayesletStatus bayeslet_readings_best_average(const BayesletReadings *readings, uint32_t *best);

// Starts with no readings.
BayesletStatus bayeslet_plain_init(BayesletPlain *plain, BayesletScale scale);

// Adds a reading.
BayesletStatus bayeslet_plain_push(BayesletPlain *plain, BayesletValue reading);

// The posterior of sigma, with a central interval that holds `level` of it.
BayesletStatus bayeslet_plain_sigma(const BayesletPlain *plain,
                                    const BayesletModel *model,
                                    float level,
                                    BayesletSummary *sigma);

// Sigma, mu and the next reading.
BayesletStatus bayeslet_plain_report(const BayesletPlain *plain,
                                     const BayesletModel *model,
                                     float level,
                                     BayesletReport *report);

// Writes the state as a record, and gives its length. BAYESLET_PLAIN_BYTES always suffice.
BayesletStatus bayeslet_plain_save(const BayesletPlain *plain,
                                   uint8_t *buffer,
                                   size_t capacity,
                                   size_t *length);

// Reads the record at the start of `bytes`, which may also be one of BayesletReadings.
BayesletStatus bayeslet_plain_restore(BayesletPlain *plain, const uint8_t *bytes, size_t length);

// Starts with no readings. `step` is the display's, or 0 if the readings are not rounded.
BayesletStatus bayeslet_intervals_init(BayesletIntervals *intervals,
                                       BayesletScale scale,
                                       float step);

// Adds a reading as the display showed it.
BayesletStatus bayeslet_intervals_push(BayesletIntervals *intervals, BayesletValue reading);

// Adds a reading such as "<0.1".
BayesletStatus bayeslet_intervals_push_below(BayesletIntervals *intervals, BayesletValue limit);

// Adds a reading such as ">500".
BayesletStatus bayeslet_intervals_push_above(BayesletIntervals *intervals, BayesletValue limit);

// Adds all that another summary holds.
BayesletStatus bayeslet_intervals_merge(BayesletIntervals *intervals,
                                        const BayesletIntervals *other);

// As `bayeslet_readings_sigma`.
BayesletStatus bayeslet_intervals_sigma(const BayesletIntervals *intervals,
                                        const BayesletModel *model,
                                        float level,
                                        BayesletSummary *sigma);

// As `bayeslet_readings_report`.
BayesletStatus bayeslet_intervals_report(const BayesletIntervals *intervals,
                                         const BayesletModel *model,
                                         float level,
                                         BayesletReport *report);

// As `bayeslet_readings_offsets`.
BayesletStatus bayeslet_intervals_offsets(const BayesletIntervals *intervals,
                                          const BayesletModel *model,
                                          float level,
                                          BayesletOffsets *offsets);

// As `bayeslet_readings_cv`.
BayesletStatus bayeslet_intervals_cv(const BayesletIntervals *intervals,
                                     const BayesletModel *model,
                                     float level,
                                     BayesletSummary *cv);

// As `bayeslet_readings_assess`.
BayesletStatus bayeslet_intervals_assess(const BayesletIntervals *intervals,
                                         const BayesletModel *model,
                                         BayesletLimit limit,
                                         float level,
                                         BayesletAssessment *assessment);

// As `bayeslet_readings_tolerance`.
BayesletStatus bayeslet_intervals_tolerance(const BayesletIntervals *intervals,
                                            const BayesletModel *model,
                                            float share,
                                            float probability,
                                            BayesletRange *range);

// As `bayeslet_readings_draws`.
BayesletStatus bayeslet_intervals_draws(const BayesletIntervals *intervals,
                                        const BayesletModel *model,
                                        uint32_t seed,
                                        BayesletDraw *draws,
                                        size_t count);

// As `bayeslet_readings_conflict`.
BayesletStatus bayeslet_intervals_conflict(const BayesletIntervals *intervals,
                                           const BayesletModel *model,
                                           BayesletConflict *conflict);

// As `bayeslet_watch_doubts`, but it finds outliers among censored readings too.
BayesletStatus bayeslet_intervals_doubts(const BayesletIntervals *intervals,
                                         const BayesletModel *model,
                                         const BayesletWatch *watch,
                                         BayesletDoubts *doubts);

// Writes the state as a record, and gives its length. BAYESLET_INTERVALS_BYTES always suffice.
BayesletStatus bayeslet_intervals_save(const BayesletIntervals *intervals,
                                       uint8_t *buffer,
                                       size_t capacity,
                                       size_t *length);

// Reads the record at the start of `bytes`. What follows it is ignored.
BayesletStatus bayeslet_intervals_restore(BayesletIntervals *intervals,
                                          const uint8_t *bytes,
                                          size_t length);

// As `bayeslet_readings_send`.
BayesletStatus bayeslet_intervals_send(const BayesletIntervals *intervals,
                                       BayesletSender *sender,
                                       const BayesletReport *report,
                                       BayesletFrame *frame);

// The same, with the device's verdict and flags.
BayesletStatus bayeslet_intervals_send_with(const BayesletIntervals *intervals,
                                            BayesletSender *sender,
                                            const BayesletReport *report,
                                            const BayesletHealth *health,
                                            BayesletFrame *frame);

// Lets the readings so far count as independent, as if their order were unknown.
BayesletStatus bayeslet_intervals_forget_order(BayesletIntervals *intervals);

// As `bayeslet_intervals_report`, on an explicit grid. With no step, the readings are exact.
BayesletStatus bayeslet_intervals_report_on(const BayesletIntervals *intervals,
                                            const BayesletModel *model,
                                            const BayesletGrid *grid,
                                            float level,
                                            BayesletGridReport *report);

// Starts with no specimens. `step` is the display's, or 0 if the readings are not rounded.
BayesletStatus bayeslet_specimens_init(BayesletSpecimens *specimens,
                                       BayesletScale scale,
                                       float step);

// Adds the readings of one specimen.
BayesletStatus bayeslet_specimens_add(BayesletSpecimens *specimens,
                                      const BayesletReadings *specimen);

// Adds all that another summary holds.
BayesletStatus bayeslet_specimens_merge(BayesletSpecimens *specimens,
                                        const BayesletSpecimens *other);

// As `bayeslet_readings_sigma`.
BayesletStatus bayeslet_specimens_sigma(const BayesletSpecimens *specimens,
                                        const BayesletModel *model,
                                        float level,
                                        BayesletSummary *sigma);

// As `bayeslet_readings_report`.
BayesletStatus bayeslet_specimens_report(const BayesletSpecimens *specimens,
                                         const BayesletModel *model,
                                         float level,
                                         BayesletReport *report);

// As `bayeslet_readings_cv`.
BayesletStatus bayeslet_specimens_cv(const BayesletSpecimens *specimens,
                                     const BayesletModel *model,
                                     float level,
                                     BayesletSummary *cv);

// As `bayeslet_readings_assess`.
BayesletStatus bayeslet_specimens_assess(const BayesletSpecimens *specimens,
                                         const BayesletModel *model,
                                         BayesletLimit limit,
                                         float level,
                                         BayesletAssessment *assessment);

// As `bayeslet_readings_conflict`.
BayesletStatus bayeslet_specimens_conflict(const BayesletSpecimens *specimens,
                                           const BayesletModel *model,
                                           BayesletConflict *conflict);

// Writes the state as a record, and gives its length. BAYESLET_SPECIMENS_BYTES always suffice.
BayesletStatus bayeslet_specimens_save(const BayesletSpecimens *specimens,
                                       uint8_t *buffer,
                                       size_t capacity,
                                       size_t *length);

// Reads the record at the start of `bytes`. What follows it is ignored.
BayesletStatus bayeslet_specimens_restore(BayesletSpecimens *specimens,
                                          const uint8_t *bytes,
                                          size_t length);

// As `bayeslet_readings_send`.
BayesletStatus bayeslet_specimens_send(const BayesletSpecimens *specimens,
                                       BayesletSender *sender,
                                       const BayesletReport *report,
                                       BayesletFrame *frame);

// Starts with no runs. `step` is the display's, or 0 if the readings are not rounded.
BayesletStatus bayeslet_runs_init(BayesletRuns *runs, BayesletScale scale, float step);

// Adds the readings of one run.
BayesletStatus bayeslet_runs_add(BayesletRuns *runs, const BayesletReadings *run);

// Adds all that another summary holds.
BayesletStatus bayeslet_runs_merge(BayesletRuns *runs, const BayesletRuns *other);

// As `bayeslet_readings_sigma`.
BayesletStatus bayeslet_runs_sigma(const BayesletRuns *runs,
                                   const BayesletModel *model,
                                   float level,
                                   BayesletSummary *sigma);

// The posterior of the SD of the run effect.
BayesletStatus bayeslet_runs_between_run(const BayesletRuns *runs,
                                         const BayesletModel *model,
                                         float level,
                                         BayesletSummary *sd);

// The posterior of the within-laboratory SD, that of one reading in a new run.
BayesletStatus bayeslet_runs_within_lab(const BayesletRuns *runs,
                                        const BayesletModel *model,
                                        float level,
                                        BayesletSummary *sd);

// As `bayeslet_readings_report`.
BayesletStatus bayeslet_runs_report(const BayesletRuns *runs,
                                    const BayesletModel *model,
                                    float level,
                                    BayesletReport *report);

// As `bayeslet_readings_offsets`.
BayesletStatus bayeslet_runs_offsets(const BayesletRuns *runs,
                                     const BayesletModel *model,
                                     float level,
                                     BayesletOffsets *offsets);

// As `bayeslet_readings_cv`.
BayesletStatus bayeslet_runs_cv(const BayesletRuns *runs,
                                const BayesletModel *model,
                                float level,
                                BayesletSummary *cv);

// The within-laboratory CV, in percent.
BayesletStatus bayeslet_runs_within_lab_cv(const BayesletRuns *runs,
                                           const BayesletModel *model,
                                           float level,
                                           BayesletSummary *cv);

// As `bayeslet_readings_assess`.
BayesletStatus bayeslet_runs_assess(const BayesletRuns *runs,
                                    const BayesletModel *model,
                                    BayesletLimit limit,
                                    float level,
                                    BayesletAssessment *assessment);

// As `bayeslet_runs_assess`, for a limit on the within-laboratory SD or CV.
BayesletStatus bayeslet_runs_assess_within_lab(const BayesletRuns *runs,
                                               const BayesletModel *model,
                                               BayesletLimit limit,
                                               float level,
                                               BayesletAssessment *assessment);

// As `bayeslet_readings_tolerance`.
BayesletStatus bayeslet_runs_tolerance(const BayesletRuns *runs,
                                       const BayesletModel *model,
                                       float share,
                                       float probability,
                                       BayesletRange *range);

// As `bayeslet_readings_draws`.
BayesletStatus bayeslet_runs_draws(const BayesletRuns *runs,
                                   const BayesletModel *model,
                                   uint32_t seed,
                                   BayesletDraw *draws,
                                   size_t count);

// As `bayeslet_readings_conflict`.
BayesletStatus bayeslet_runs_conflict(const BayesletRuns *runs,
                                      const BayesletModel *model,
                                      BayesletConflict *conflict);

// Writes the state as a record, and gives its length. BAYESLET_RUNS_BYTES always suffice.
BayesletStatus bayeslet_runs_save(const BayesletRuns *runs,
                                  uint8_t *buffer,
                                  size_t capacity,
                                  size_t *length);

// Reads the record at the start of `bytes`. What follows it is ignored.
BayesletStatus bayeslet_runs_restore(BayesletRuns *runs, const uint8_t *bytes, size_t length);

// As `bayeslet_readings_send`.
BayesletStatus bayeslet_runs_send(const BayesletRuns *runs,
                                  BayesletSender *sender,
                                  const BayesletReport *report,
                                  BayesletFrame *frame);

// Starts with no readings. `step` is the display's, or 0 if the readings are not rounded.
BayesletStatus bayeslet_watch_init(BayesletWatch *watch, BayesletScale scale, float step);

// Adds an uncensored reading.
BayesletStatus bayeslet_watch_push(BayesletWatch *watch, BayesletValue reading);

// Notes a censored reading. Outliers are then judged by `bayeslet_intervals_doubts`.
BayesletStatus bayeslet_watch_push_censored(BayesletWatch *watch);

// Gives the readings so far, or since the last group ended.
BayesletStatus bayeslet_watch_readings(const BayesletWatch *watch, BayesletReadings *readings);

// Ends a specimen or a run, and gives its readings.
BayesletStatus bayeslet_watch_end_group(BayesletWatch *watch, BayesletReadings *group);

// What is in doubt.
BayesletStatus bayeslet_watch_doubts(const BayesletWatch *watch, BayesletDoubts *doubts);

// Writes the state as a record, and gives its length. BAYESLET_WATCH_BYTES always suffice.
BayesletStatus bayeslet_watch_save(const BayesletWatch *watch,
                                   uint8_t *buffer,
                                   size_t capacity,
                                   size_t *length);

// Reads the record at the start of `bytes`. What follows it is ignored.
BayesletStatus bayeslet_watch_restore(BayesletWatch *watch, const uint8_t *bytes, size_t length);

// Sets a solver up for at most `bins` bins, with `atoms` of them in play at once: twice as many
// as will end up with weight is ample. It keeps `workspace`, whose `length` must be at least
// BAYESLET_NPMLE_FLOATS(bins, atoms).
BayesletStatus bayeslet_npmle_init(BayesletNpmle *npmle,
                                   size_t bins,
                                   size_t atoms,
                                   float *workspace,
                                   size_t length);

// Checks all of the measurements, and gets ready to step.
BayesletStatus bayeslet_npmle_start(BayesletNpmle *npmle,
                                    const BayesletMeasurements *measurements,
                                    const BayesletSettings *settings);

// Does a bounded piece of work. Call it, with the same measurements, while the outcome's
// progress is BAYESLET_PROGRESS_RUNNING.
BayesletStatus bayeslet_npmle_step(BayesletNpmle *npmle,
                                   const BayesletMeasurements *measurements,
                                   BayesletOutcome *outcome);

// As `bayeslet_npmle_start`, in a time that does not grow with the units. The first steps then
// check them, and give the error if there is one.
BayesletStatus bayeslet_npmle_start_lazily(BayesletNpmle *npmle,
                                           const BayesletMeasurements *measurements,
                                           const BayesletSettings *settings);

// As `bayeslet_npmle_step`, with as much work as a Cortex-M4F does within about so many
// `instructions`, but always some.
BayesletStatus bayeslet_npmle_step_within(BayesletNpmle *npmle,
                                          const BayesletMeasurements *measurements,
                                          uint32_t instructions,
                                          BayesletOutcome *outcome);

// As `bayeslet_npmle_start`, for the caller's own likelihoods.
BayesletStatus bayeslet_npmle_start_rows(BayesletNpmle *npmle,
                                         const BayesletRows *rows,
                                         const BayesletSettings *settings);

// As `bayeslet_npmle_step`, for the caller's own likelihoods.
BayesletStatus bayeslet_npmle_step_rows(BayesletNpmle *npmle,
                                        const BayesletRows *rows,
                                        BayesletOutcome *outcome);

// Copies out the best weights so far, one for each bin.
BayesletStatus bayeslet_npmle_weights(BayesletNpmle *npmle, float *weights, size_t capacity);

// The posterior of a unit's true value, if the population has `count` weights on these bins.
// Under a plain NPMLE's weights its intervals are too narrow; `bayeslet_population_shrink`'s are not.
BayesletStatus bayeslet_shrink(BayesletBins bins,
                               const float *weights,
                               size_t count,
                               float estimate,
                               float standard_error,
                               float level,
                               BayesletShrunk *shrunk);

// The posterior of a unit's true value. Its interval leaves zero out only if the sign is that sure.
BayesletStatus bayeslet_population_shrink(const BayesletPopulation *population,
                                          float estimate,
                                          float standard_error,
                                          float level,
                                          BayesletShrunk *shrunk);

// The probability that the likelier sign of a unit's true value is wrong, or that it is zero.
BayesletStatus bayeslet_population_false_sign_rate(const BayesletPopulation *population,
                                                   float estimate,
                                                   float standard_error,
                                                   float *rate);

// The probability that a unit's true value is above `threshold`.
BayesletStatus bayeslet_population_probability_above(const BayesletPopulation *population,
                                                     float estimate,
                                                     float standard_error,
                                                     float threshold,
                                                     float *probability);

// Points `population` at the parts of `fitted`, which must then stay in place and unchanged.
BayesletStatus bayeslet_fitted_population_use(const BayesletFittedPopulation *fitted,
                                              BayesletPopulation *population);

// Writes the population as a record, and gives its length. BAYESLET_POPULATION_BYTES always suffice.
BayesletStatus bayeslet_fitted_population_save(const BayesletFittedPopulation *fitted,
                                               uint8_t *buffer,
                                               size_t capacity,
                                               size_t *length);

// Reads the record at the start of `bytes`. What follows it is ignored.
BayesletStatus bayeslet_fitted_population_restore(BayesletFittedPopulation *fitted,
                                                  const uint8_t *bytes,
                                                  size_t length);

// Starts with no units. The population will lie on these bins.
BayesletStatus bayeslet_stream_init(BayesletStream *stream, BayesletBins bins);

// Adds a unit.
BayesletStatus bayeslet_stream_push(BayesletStream *stream, float estimate, float standard_error);

// Adds all the units of another stream on the same bins.
BayesletStatus bayeslet_stream_merge(BayesletStream *stream, const BayesletStream *other);

// Writes the state as a record, and gives its length. BAYESLET_STREAM_BYTES always suffice.
BayesletStatus bayeslet_stream_save(const BayesletStream *stream,
                                    uint8_t *buffer,
                                    size_t capacity,
                                    size_t *length);

// Reads the record at the start of `bytes`. What follows it is ignored.
BayesletStatus bayeslet_stream_restore(BayesletStream *stream, const uint8_t *bytes, size_t length);

// As `bayeslet_npmle_init`, with the smaller workspace of BAYESLET_STREAM_FLOATS(bins, atoms).
BayesletStatus bayeslet_npmle_init_for_stream(BayesletNpmle *npmle,
                                              size_t bins,
                                              size_t atoms,
                                              float *workspace,
                                              size_t length);

// Gets ready to fit a smooth population to the stream. Until that is done, push only to a copy.
BayesletStatus bayeslet_npmle_start_stream(BayesletNpmle *npmle,
                                           const BayesletStream *stream,
                                           const BayesletSettings *settings);

// As `bayeslet_npmle_step_within`, for the stream. UINT32_MAX instructions do it all in one step.
BayesletStatus bayeslet_npmle_step_stream(BayesletNpmle *npmle,
                                          const BayesletStream *stream,
                                          uint32_t instructions,
                                          BayesletOutcome *outcome);

// The population that the solver has found for the stream.
BayesletStatus bayeslet_npmle_population(BayesletNpmle *npmle,
                                         const BayesletStream *stream,
                                         BayesletFittedPopulation *fitted);

// Writes the sender as a record, and gives its length. BAYESLET_SENDER_BYTES always suffice.
BayesletStatus bayeslet_sender_save(const BayesletSender *sender,
                                    uint8_t *buffer,
                                    size_t capacity,
                                    size_t *length);

// Reads the record at the start of `bytes`. What follows it is ignored.
BayesletStatus bayeslet_sender_restore(BayesletSender *sender, const uint8_t *bytes, size_t length);

// Starts a receiver, which may be in the middle of a frame.
BayesletStatus bayeslet_receiver_init(BayesletReceiver *receiver);

// Takes a byte, in constant time.
BayesletStatus bayeslet_receiver_push(BayesletReceiver *receiver,
                                      uint8_t byte,
                                      BayesletRecord *record);

// Reads the record at the start of `bytes`. What follows it is ignored.
BayesletStatus bayeslet_sigma_prior_restore(BayesletSigmaPrior *table,
                                            const uint8_t *bytes,
                                            size_t length);

// Writes the table as a record, and gives its length. BAYESLET_SIGMA_PRIOR_BYTES always suffice.
BayesletStatus bayeslet_sigma_prior_save(const BayesletSigmaPrior *table,
                                         uint8_t *buffer,
                                         size_t capacity,
                                         size_t *length);

// Points `prior` at the table, which must then stay in place and unchanged. A table that was
// learnt on the other scale is refused.
BayesletStatus bayeslet_sigma_prior_use(const BayesletSigmaPrior *table,
                                        BayesletScale scale,
                                        BayesletPrior *prior);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BAYESLET_H */
