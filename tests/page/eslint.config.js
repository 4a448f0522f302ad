import js from "@eslint/js";
import globals from "globals";

const MARKUP_PROPERTIES = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

/** Tell whether a comment is a JSDoc comment that begins with words, and not with a tag. */
function isExplanation(comment) {
  return comment?.type === "Block" && /^\*[\s*]*[^\s*@]/.test(comment.value);
}

/** Each module opens with an explanation, and so does each thing that it exports. */
const explained = {
  create(context) {
    const source = context.sourceCode;
    return {
      Program(node) {
        const [first] = source.getAllComments();
        if (!isExplanation(first) || first.range[0] !== 0) {
          context.report({
            node,
            message: "Open the module with a comment that explains its job.",
          });
        }
      },
      "ExportNamedDeclaration[declaration]"(node) {
        if (!isExplanation(source.getCommentsBefore(node).at(-1))) {
          context.report({ node, message: "Explain an export in a JSDoc comment." });
        }
      },
    };
  },
};

export default [
  { ignores: ["**/preact.js"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    linterOptions: { noInlineConfig: true },
    plugins: { page: { rules: { explained } } },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-shadow": "error",
      "no-restricted-properties": [
        "error",
        ...MARKUP_PROPERTIES.map((property) => ({
          property,
          message: "Players' text must stay text.",
        })),
      ],
      "no-restricted-syntax": [
        "error",
        {
          selector: "Identifier[name=dangerouslySetInnerHTML]",
          message: "Players' text must stay text.",
        },
        {
          selector:
            "AssignmentExpression[left.type=ArrayPattern][right.type=ArrayExpression], " +
            "VariableDeclarator[id.type=ArrayPattern][init.type=ArrayExpression]",
          message: "Write one assignment a line.",
        },
        {
          selector: ":not(ExpressionStatement, ForStatement) > AssignmentExpression",
          message: "Make an assignment a statement of its own.",
        },
      ],

      // These keep the code readable: one thought a line, in short functions.
      "page/explained": "error",
      complexity: ["error", 10],
      curly: ["error", "multi-line"],
      "max-depth": ["error", 3],
      "max-len": ["error", 100],
      "max-statements-per-line": "error",
      "no-nested-ternary": "error",
      "no-sequences": ["error", { allowInParentheses: false }],
      "no-unused-expressions": "error",
      "no-void": "error",
      "one-var": ["error", "never"],
    },
  },
];
