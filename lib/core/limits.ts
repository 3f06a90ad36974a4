/** The most input that the kit takes. Each is far above real use; past it comes a quick refusal. */
export const LIMITS = {
  rows: 50_000_000,
  columns: 2_000,
  /** Different values in one column of labels, such as case ids. */
  distinctLabels: 16_000_000,
  /** Characters in one line or record of a text file. */
  lineLength: 64 * 2 ** 20,
  /** Levels of nested objects in a record. */
  nesting: 64,
  /** Expansions of YAML aliases in a contract or run file. */
  yamlAliases: 100,
  /** Files of results in one folder and the folders inside it. */
  files: 20_000,
  /** Bytes that a gzip file or an Inspect log unpacks to. These are read a piece at a time. */
  unpackedBytes: 32 * 2 ** 30,
  /** Bytes of what is unpacked whole: an Inspect sample, a Parquet row group. */
  unpackedPartBytes: 500 * 2 ** 20,
  /** Bytes that a workbook unpacks to. It is held in memory at several times that size. */
  workbookBytes: 200 * 2 ** 20,
  /** Cells of all a workbook's sheets, each from A1 to its farthest value. */
  workbookCells: 5_000_000,
  /** Times its own size that a gzip file may unpack to, once it is past `lineLength` bytes. */
  expansion: 500,
} as const;
