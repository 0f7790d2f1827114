import { expectTypeOf, test } from 'vitest';
import { z } from 'zod';
import { type CallContext, DocCodeToolPrompt, factoryTool, Tool, wrapMCPTool } from '../index.ts';

declare function findOverdue(depot: string, options?: { limit?: number }): Promise<string[]>;

test("execute keeps a class's parameter and return types", () => {
  class FindOverdueTool extends Tool<typeof findOverdue> {
    use = findOverdue;
    override __docCodePrompt = new DocCodeToolPrompt();
  }
  const tool = new FindOverdueTool();
  expectTypeOf(tool.execute).parameters.toEqualTypeOf<Parameters<typeof findOverdue>>();
  expectTypeOf(tool.execute).returns.toEqualTypeOf<Promise<string[]>>();
  // @ts-expect-error: the depot is a string
  tool.execute(3);
});

test("execute wraps a plain function's result in a promise", () => {
  expectTypeOf(factoryTool('length', (text: string) => text.length).execute).toEqualTypeOf<
    (text: string) => Promise<number>
  >();
});

test("a review's input is the function's one object, or else fields", () => {
  interface Order {
    id: string;
  }
  factoryTool('cancel', (order: Order, _context: CallContext) => order, {
    review(input) {
      expectTypeOf(input).toEqualTypeOf<Order>();
      return {};
    },
  });
  factoryTool('find', findOverdue, { review: ({ depot }) => ({ subjects: [depot] }) });
  factoryTool('sum', (amounts: number[]) => amounts, { review: ({ amounts }) => ({ subjects: amounts }) });
  factoryTool('cancel', (id: string) => id, { review: ({ id }: Order) => ({ subjects: [id] }) });
});

test("a handler's input comes from its zod schema", () => {
  const inputSchema = z.object({ city: z.string(), days: z.number().default(1) });
  const tool = wrapMCPTool({ name: 'forecast', inputSchema, handler: (input) => input.days });
  expectTypeOf(tool.execute).parameter(0).toEqualTypeOf<{ city: string; days: number }>();
  expectTypeOf(tool.execute).returns.toEqualTypeOf<Promise<number>>();
});
