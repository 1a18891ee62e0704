import type { StringId } from "../../model/strings.js";

/** The values that are kept of an event. All else is skipped without being decoded. */
export const Field = {
  Skip: 0,
  End: 1,
  Args: 2,
  Phase: 3,
  // Read as numbers, quoted or not.
  Start: 4,
  Duration: 5,
  Process: 6,
  Thread: 7,
  FlowId: 8,
  Correlation: 9,
  Connection: 10,
  QueueId: 11,
  Device: 12,
  Stream: 13,
  Bytes: 14,
  Occupancy: 15,
  DeviceType: 16,
  TotalAllocated: 17,
  TotalReserved: 18,
  EventStream: 19,
  EventRecord: 20,
  InElements: 21,
  OutElements: 22,
  GroupSize: 23,
  Sequence: 24,
  SourceRank: 25,
  TargetRank: 26,
  Megahertz: 27,
  CallerThread: 28,
  Rank: 29,
  MemoryDevice: 30,
  AutogradNode: 31,
  // Read as text: a string's content, or any other value's JSON.
  Name: 32,
  Category: 33,
  Shapes: 34,
  Dtypes: 35,
  Scalars: 36,
  Stack: 37,
  Grid: 38,
  Label: 39,
  SyncKind: 40,
  Collective: 41,
  Dtype: 42,
  Group: 43,
  GroupDescription: 44,
  GroupRanks: 45,
  InSplits: 46,
  OutSplits: 47,
  TaskType: 48,
  Transport: 49,
  Link: 50,
  Algorithm: 51,
  Direction: 52,
} as const;

export const FIRST_TEXT_FIELD = Field.Name;
export const FIELD_COUNT = Object.keys(Field).length;

/** One event's values, by `Field`. */
export interface TraceEvent {
  has(field: number): boolean;
  /** The whole part of a number; NaN if it is absent or no number. */
  whole(field: number): number;
  /** The rest of that number in thousandths, rounded: nanoseconds, for a time. */
  thousandths(field: number): number;
  text(field: number): StringId;
}

export const eventKeys: ReadonlyMap<string, number> = new Map([
  ["args", Field.Args],
  ["ph", Field.Phase],
  ["ts", Field.Start],
  ["dur", Field.Duration],
  ["pid", Field.Process],
  ["tid", Field.Thread],
  ["id", Field.FlowId],
  ["name", Field.Name],
  ["cat", Field.Category],
]);

/** In lower case: spellings differ between versions. */
export const argumentKeys: ReadonlyMap<string, number> = new Map([
  ["name", Field.Label],
  ["input dims", Field.Shapes],
  ["input type", Field.Dtypes],
  ["concrete inputs", Field.Scalars],
  ["call stack", Field.Stack],
  // Kineto
  ["sequence number", Field.AutogradNode],
  ["correlation", Field.Correlation],
  ["device", Field.Device],
  ["indevice", Field.Device],
  ["device id", Field.MemoryDevice],
  ["stream", Field.Stream],
  ["bytes", Field.Bytes],
  ["grid", Field.Grid],
  ["est. achieved occupancy %", Field.Occupancy],
  ["device type", Field.DeviceType],
  ["total allocated", Field.TotalAllocated],
  ["total reserved", Field.TotalReserved],
  ["cuda_sync_kind", Field.SyncKind],
  ["wait_on_stream", Field.EventStream],
  ["wait_on_cuda_event_record_corr_id", Field.EventRecord],
  ["collective name", Field.Collective],
  ["in msg nelems", Field.InElements],
  ["out msg nelems", Field.OutElements],
  ["dtype", Field.Dtype],
  ["group size", Field.GroupSize],
  ["process group name", Field.Group],
  ["process group description", Field.GroupDescription],
  ["process group ranks", Field.GroupRanks],
  ["in split size", Field.InSplits],
  ["out split size", Field.OutSplits],
  ["seq", Field.Sequence],
  ["src rank", Field.SourceRank],
  ["dst rank", Field.TargetRank],
  // MTIA
  ["direction", Field.Direction],
  ["size", Field.Bytes],
  // TraceLens, when it merges ranks. It renumbers the ids of calls, but not those that waits refer to.
  ["rank", Field.Rank],
  ["correlation_raw", Field.Correlation],
  // Ascend
  ["connection_id", Field.Connection],
  ["correlation_id", Field.QueueId],
  ["thread id", Field.CallerThread],
  ["task type", Field.TaskType],
  ["size(byte)", Field.Bytes],
  ["transport type", Field.Transport],
  ["link type", Field.Link],
  ["count", Field.InElements],
  ["data_type", Field.Dtype],
  ["alg_type", Field.Algorithm],
  ["mhz", Field.Megahertz],
]);
