using System;
using System.Collections.Concurrent;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;

/// <summary>
/// Roslyn, kept running. Each line of input is csc's arguments, separated by tabs. The answer is one line of
/// errors, separated likewise: an empty one means that the assembly has been written.
/// </summary>
static class Compiler
{
    static readonly ConcurrentDictionary<string, MetadataReference> references = new ConcurrentDictionary<string, MetadataReference>();

    static void Main()
    {
        var input = new StreamReader(Console.OpenStandardInput());
        var output = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
        while (input.ReadLine() is string line)
            output.WriteLine(string.Join("\t", Compile(line.Split('\t')).Select(error => error.ToString().Replace('\n', ' '))));
    }

    static Diagnostic[] Compile(string[] words)
    {
        var arguments = CSharpCommandLineParser.Default.Parse(words, Environment.CurrentDirectory, null);
        if (arguments.Errors.Any())
            return arguments.Errors.ToArray();
        var compilation = CSharpCompilation.Create(
            arguments.CompilationName,
            arguments.SourceFiles.Select(file => Parse(file.Path, arguments)),
            arguments.MetadataReferences.Select(each => references.GetOrAdd(each.Reference, path => MetadataReference.CreateFromFile(path))),
            arguments.CompilationOptions.WithConcurrentBuild(false));

        var assembly = Path.Combine(arguments.OutputDirectory, arguments.OutputFileName);
        var symbols = Path.ChangeExtension(assembly, ".pdb");
        using (Stream code = File.Create(assembly), pdb = File.Create(symbols))
            return compilation.Emit(code, pdb, options: arguments.EmitOptions.WithPdbFilePath(symbols)).Diagnostics
                .Where(each => each.Severity == DiagnosticSeverity.Error).ToArray();
    }

    static SyntaxTree Parse(string path, CSharpCommandLineArguments arguments)
    {
        using (var file = File.OpenRead(path))
            return CSharpSyntaxTree.ParseText(SourceText.From(file, checksumAlgorithm: arguments.ChecksumAlgorithm), arguments.ParseOptions, path);
    }
}
