# Common fusions, in the operator types of ONNX and of Ascend's graph engine. The format is in docs/reference/graph.md.

- name: conv-bn-activation
  fix:
    en: Fold the batch norm into the convolution's weights (inference only), and run the activation in its epilogue.
    cn: 把 batch norm 折叠进卷积的权重（仅限推理），并在卷积的 epilogue 中执行激活。
  chain:
    - &conv Conv|ConvTranspose|Conv2D|Conv3D|DepthwiseConv2D
    - BatchNormalization|BatchNorm|BNInference|BNInferenceD
    - type: &activation Relu|Relu6|LeakyRelu|PRelu|Clip|Elu|Sigmoid|HardSigmoid|HardSwish|Tanh|Gelu|FastGelu|Swish|Mish
      optional: true

- name: conv-activation
  fix:
    en: Run the activation in the convolution's epilogue.
    cn: 在卷积的 epilogue 中执行激活。
  chain: [*conv, BiasAdd?, *activation]

- name: matmul-bias-activation
  fix:
    en: Use one GEMM with a bias and activation epilogue.
    cn: 使用一个带 bias 和激活 epilogue 的 GEMM。
  chain:
    - &matmul MatMul|MatMulV2|MatMulV3|BatchMatMul|BatchMatMulV2|BatchMatMulV3
    - Add|BiasAdd
    - { type: *activation, optional: true }

- name: gemm-activation
  fix:
    en: Run the activation in the GEMM's epilogue.
    cn: 在 GEMM 的 epilogue 中执行激活。
  chain: [Gemm|FullyConnection, *activation]

- name: matmul-activation
  fix:
    en: Use one GEMM with an activation epilogue.
    cn: 使用一个带激活 epilogue 的 GEMM。
  chain: [*matmul, Relu|Relu6|LeakyRelu|Clip|Tanh|Gelu|FastGelu]

# (0.5 * x) * (1 + erf(x / sqrt(2))). It comes first, since a gate may multiply the result as 0.5 does below.
- name: gelu
  computes: gelu
  fix: &gelu
    en: Use one Gelu operator (ONNX opset 20).
    cn: 改用一个 Gelu 算子（ONNX opset 20）。
  nodes: { half: Mul|Muls, scaled: Div|RealDiv|Mul|Muls, erf: Erf, plus-one: Add|Adds, product: Mul }
  edges:
    - [scaled, erf, plus-one, product]
    - [half, product]

# x * (1 + erf(x / sqrt(2))) * 0.5
- name: gelu
  computes: gelu
  fix: *gelu
  chain: [Div|RealDiv|Mul|Muls, Erf, Add|Adds, Mul|Muls, Mul|Muls]

# (0.5 * x) * (1 + tanh(c * (x + 0.044715 * x^3)))
- name: gelu-tanh
  computes: gelu
  fix: &gelu-tanh
    en: Use one Gelu operator with approximate="tanh" (ONNX opset 20).
    cn: 改用一个 approximate="tanh" 的 Gelu 算子（ONNX opset 20）。
  nodes:
    half: Mul|Muls
    cube: Pow|Mul
    weighted: Mul|Muls
    sum: Add
    scaled: Mul|Muls
    tanh: Tanh
    plus-one: Add|Adds
    product: Mul
  edges:
    - [cube, weighted, sum, scaled, tanh, plus-one, product]
    - [half, product]

# The same, with 0.5 last.
- name: gelu-tanh
  computes: gelu
  fix: *gelu-tanh
  chain: [Pow|Mul, Mul|Muls, Add, Mul|Muls, Tanh, Add|Adds, Mul|Muls, Mul|Muls]

# (x - mean) / sqrt(variance + epsilon) * scale + bias
- name: layer-norm
  computes: layer-norm
  fix: &layer-norm
    en: Use one LayerNormalization operator (ONNX opset 17).
    cn: 改用一个 LayerNormalization 算子（ONNX opset 17）。
  nodes:
    mean: &mean ReduceMean|ReduceMeanD
    centred: Sub
    widened: Cast?
    square: &square Pow|Square|Mul
    variance: *mean
    epsilon: Add|Adds
    root: &root Sqrt|Rsqrt
    normalised: &divide Div|RealDiv|Mul
    scale: Mul?
    bias: Add?
  edges:
    - [mean, centred, widened, square, variance, epsilon, root, normalised, scale, bias]
    - [centred, normalised]

# Some exporters subtract the mean twice: once for the variance, once for the result.
- name: layer-norm-two-subs
  computes: layer-norm
  fix: *layer-norm
  nodes:
    mean: *mean
    centred: Sub
    square: *square
    variance: *mean
    epsilon: Add|Adds
    root: *root
    centred-again: Sub
    normalised: *divide
    scale: Mul?
    bias: Add?
  edges:
    - [mean, centred, square, variance, epsilon, root, normalised, scale, bias]
    - [mean, centred-again, normalised]

# x / sqrt(mean(x^2) + epsilon) * scale
- name: rms-norm
  computes: rms-norm
  fix:
    en: Use one RMSNormalization operator (ONNX opset 23), or RmsNorm on Ascend.
    cn: 改用一个 RMSNormalization 算子（ONNX opset 23），或昇腾的 RmsNorm。
  chain: [*square, *mean, Add|Adds, *root, Reciprocal|Div?, *divide, Cast?, Mul?]

# softmax(q k * scale + mask) v
- name: attention
  fix:
    en: Use one Attention operator (ONNX opset 23), or FlashAttentionScore on Ascend.
    cn: 改用一个 Attention 算子（ONNX opset 23），或昇腾的 FlashAttentionScore。
  chain:
    - *matmul
    - Div|RealDiv|Mul|Muls?
    - Where|Select|SelectV2|MaskedFill?
    - Add|Sub?
    - Cast?
    - Softmax|SoftmaxV2
    - Cast?
    - Dropout|DropOutDoMask?
    - *matmul

# x * cos + concat(-x2, x1) * sin
- name: rotary-embedding
  fix:
    en: Use one RotaryEmbedding operator (ONNX opset 23), or RotaryMul on Ascend.
    cn: 改用一个 RotaryEmbedding 算子（ONNX opset 23），或昇腾的 RotaryMul。
  nodes:
    second-half: Slice|SliceD|StridedSlice|StridedSliceD|Split|SplitD|SplitV|SplitVD
    negated: Neg
    rotated: Concat|ConcatD|ConcatV2|ConcatV2D
    sine: Mul
    cosine: Mul
    sum: Add
  edges:
    - [second-half, negated, rotated, sine, sum]
    - [cosine, sum]

# silu(gate) * up, where both are halves of one tensor or results of two matrix products
- name: swiglu
  computes: silu
  fix: &swiglu
    en: Use one SwiGLU kernel, such as SwiGlu on Ascend.
    cn: 改用一个 SwiGLU kernel，例如昇腾的 SwiGlu。
  nodes:
    gate: MatMul|MatMulV2|MatMulV3|BatchMatMul|BatchMatMulV2|Gemm|Slice|SliceD|StridedSlice|StridedSliceD|Split|SplitD|SplitV|SplitVD
    sigmoid: Sigmoid
    silu: Mul
    gated: Mul
  edges:
    - [gate, sigmoid, silu, gated]
    - [gate, silu]

- name: swiglu-swish
  fix: *swiglu
  chain: [Swish|Silu, Mul]
