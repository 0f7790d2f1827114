/** How large a config, skill or graph file may be, unless the `maxFileBytes` setting says otherwise. */
export const DEFAULT_MAX_FILE_BYTES: number = 8 * 1024 * 1024;
