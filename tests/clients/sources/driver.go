// Carries out a command for each line of its input. tests/clients/drivers.py describes them.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"
	"time"

	"outcrop"
	pb "outcrop/outcropv1"
)

var (
	site     = outcrop.Place{Latitude: -22.5, Longitude: -40.5}
	metadata = map[string]any{
		"basin":  "Campos",
		"year":   2019,
		"depth":  2.5,
		"cored":  true,
		"issued": outcrop.Date("2019-03-01"),
		"logged": time.Date(2019, 3, 1, 12, 0, 0, 0, time.UTC),
		"site":   site,
	}
	filter = outcrop.Filter{
		outcrop.Is("basin", "Santos", "Campos"),
		outcrop.Between("year", 2010, 2019),
		outcrop.AtLeast("depth", 2.5),
		outcrop.Near("site", site, 10),
		outcrop.InBox("site", outcrop.Place{Latitude: -23, Longitude: -41}, outcrop.Place{Latitude: -22, Longitude: -40}),
		outcrop.Not(outcrop.Is("cored", false)),
	}
	kinds = map[string]error{
		"InvalidArgument":    outcrop.ErrInvalidArgument,
		"NotFound":           outcrop.ErrNotFound,
		"AlreadyExists":      outcrop.ErrAlreadyExists,
		"FailedPrecondition": outcrop.ErrFailedPrecondition,
		"Superseded":         outcrop.ErrSuperseded,
		"Unauthenticated":    outcrop.ErrUnauthenticated,
		"PermissionDenied":   outcrop.ErrPermissionDenied,
		"ResourceExhausted":  outcrop.ErrResourceExhausted,
		"Unavailable":        outcrop.ErrUnavailable,
		"DeadlineExceeded":   context.DeadlineExceeded,
	}

	client *outcrop.Client
	ctx    context.Context
	cancel context.CancelFunc
)

func number(text string) int {
	parsed, _ := strconv.Atoi(text)
	return parsed
}

func first[T any](count string, items iter.Seq2[T, error], show func(T) string) (shown []any, err error) {
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		if shown = append(shown, show(item)); len(shown) == number(count) {
			break
		}
	}
	return shown, nil
}

func revision(document *pb.Document, err error) ([]any, error) {
	return []any{document.GetRevision()}, err
}

func label(hit *pb.Hit) string { return hit.Figure.CaptionLabel }

func run(command string, words []string) (fields []any, err error) {
	switch command {
	case "connect":
		if client != nil {
			client.Close()
		}
		ctx = context.Background()
		client, err = outcrop.Connect(outcrop.Config{
			Address: words[0], Key: words[1], CA: words[2], Collection: words[3], Attempts: number(words[4]),
		})
	case "reader":
		client = client.AsReader(words...)
	case "deadline":
		ctx, cancel = context.WithTimeout(ctx, time.Duration(number(words[0]))*time.Millisecond)
	case "upload":
		return revision(client.UploadFile(ctx, words[0], words[1], outcrop.Write{Metadata: metadata, Source: "report.pdf"}))
	case "upload-bytes":
		content, _ := os.ReadFile(words[1])
		write := outcrop.Write{Readers: words[2:], Labels: []string{"core"}, Bulk: true}
		return revision(client.UploadBytes(ctx, words[0], content, write))
	case "wait":
		document, err := client.Wait(ctx, words[0])
		state := strings.TrimPrefix(document.GetState().String(), "DOCUMENT_STATE_")
		cause := strings.TrimPrefix(document.GetFailure().GetCause().String(), "FAILURE_CAUSE_")
		return []any{state, document.GetFigureCount(), document.GetSha256(), cause}, err
	case "get":
		return revision(client.Document(ctx, words[0]))
	case "update":
		at := int64(number(words[1]))
		write := outcrop.Write{IfRevision: &at, Metadata: map[string]any{"basin": nil}, Readers: words[2:]}
		return revision(client.Update(ctx, words[0], write))
	case "delete":
		existed, err := client.Delete(ctx, words[0], outcrop.Write{})
		return []any{existed}, err
	case "search":
		return first(words[0], client.Search(ctx, &pb.SearchRequest{Text: words[1], Filter: filter}), label)
	case "search-image":
		image, err := outcrop.ImageFile(words[1])
		if err != nil {
			return nil, err
		}
		return first(words[0], client.Search(ctx, &pb.SearchRequest{Example: outcrop.Like(image)}), label)
	case "search-part":
		example := outcrop.LikeFigure(words[0])
		example.Box = &pb.Box{X1: 0.5, Y1: 1}
		return first("0", client.Search(ctx, &pb.SearchRequest{Example: example}), label)
	case "classify":
		image, err := outcrop.ImageFile(words[0])
		if err != nil {
			return nil, err
		}
		predictions, err := client.Classify(ctx, &pb.ClassifyRequest{Image: image, Labels: words[1:]})
		for _, prediction := range predictions {
			fields = append(fields, prediction.Label)
		}
		return fields, err
	case "documents":
		return first(words[0], client.Documents(ctx), (*pb.Document).GetId)
	case "figures":
		return first(words[0], client.Figures(ctx, filter...), (*pb.Figure).GetCaptionLabel)
	case "changes":
		return first(words[0], client.Changes(ctx, words[1]), (*pb.ListChangesResponse).GetCursor)
	case "follow":
		return first(words[0], client.Follow(ctx, words[1]), (*pb.ListChangesResponse).GetCursor)
	case "train":
		reply, err := pb.NewClassificationServiceClient(client).TrainClassifier(ctx, &pb.TrainClassifierRequest{Name: words[0]})
		return []any{reply.GetJob().GetId()}, err
	case "download":
		parts, err := pb.NewDocumentServiceClient(client).DownloadDocument(ctx, &pb.DownloadDocumentRequest{Id: words[0]})
		for err == nil {
			var part *pb.DownloadDocumentResponse
			if part, err = parts.Recv(); err == io.EOF {
				return fields, nil
			}
			fields = append(fields, len(part.GetChunk()))
		}
		return nil, err
	default:
		panic("no command " + command)
	}
	return nil, err
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Split(lines.Text(), "\t")
		reply := "ok"
		fields, err := run(words[0], words[1:])
		if err != nil {
			failure := &outcrop.Error{Message: err.Error()}
			reply = "Other"
			errors.As(err, &failure)
			for kind, target := range kinds {
				if errors.Is(err, target) {
					reply = kind
				}
			}
			fields = []any{failure.Cause, failure.Message}
		}
		for _, field := range fields {
			reply += fmt.Sprint("\t", field)
		}
		fmt.Println(strings.ReplaceAll(reply, "\n", " "))
	}
}
