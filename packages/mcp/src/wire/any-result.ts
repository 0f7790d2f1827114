/**
 * A result schema that takes anything, in the forms that both the 1.x and the 2.x SDK understand.
 * The SDK's own schemas refuse a whole list for one odd tool, so results are checked where they are read.
 */
export const ANY_RESULT: object = {
  '~standard': { version: 1, vendor: 'toolspan', validate: (value: unknown) => ({ value }) },
  safeParse: (data: unknown) => ({ success: true, data }),
};
